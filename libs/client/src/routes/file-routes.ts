import { path, type RequestOptions, type Transport } from '../transport.js';
import type { UploadedFile } from '../wire/index.js';

/** The files of a conversation. A message sends them with `fileIds`. */
export class FileRoutes {
  /** @internal */
  constructor(private readonly transport: Transport) {}

  upload(conversationId: string, file: File, options?: RequestOptions): Promise<UploadedFile> {
    const body = new FormData();
    body.set('file', file);
    return this.transport.json('POST', path`conversations/${conversationId}/files`, {
      ...options,
      body,
    });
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
