import { path, type RequestOptions, type Transport } from '../transport.js';
import { sendingWithProgress } from '../upload-progress.js';
import type { UploadedFile } from '../wire/index.js';

/** The files of a conversation. A message sends them with `fileIds`. */
export class FileRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  /** `onProgress` hears which part has gone out, from 0 to 1. The server then still reads the file. */
  upload(
    conversationId: string,
    file: File,
    { onProgress, signal }: RequestOptions & { onProgress?: (fraction: number) => void } = {},
  ): Promise<UploadedFile> {
    const body = new FormData();
    body.set('file', file);
    const call = { signal, body, send: onProgress && sendingWithProgress(onProgress) };
    return this.transport.json('POST', path`conversations/${conversationId}/files`, call);
  }

  /** Its body is still arriving. */
  download(conversationId: string, fileId: string, options?: RequestOptions): Promise<Response> {
    const route = path`conversations/${conversationId}/files/${fileId}`;
    return this.transport.request('GET', route, { ...options, accept: '*/*' });
  }

  /** Only for an upload that has not been sent. */
  remove(conversationId: string, fileId: string, options?: RequestOptions): Promise<void> {
    const route = path`conversations/${conversationId}/files/${fileId}`;
    return this.transport.withoutAnswer('DELETE', route, options);
  }
}
