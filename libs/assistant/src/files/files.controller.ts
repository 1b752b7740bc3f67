import {
  AssistantController,
  BINARY,
  CurrentActor,
  CurrentCaller,
  Endpoint,
  HostServer,
  type HttpResponse,
  PathId,
  RawResponse,
  sendAttachment,
  Upload,
  UploadedForm,
} from '../http/index.js';
import { type Actor, type Caller, Settings } from '../platform/index.js';
import { type UploadedFile, uploadedFileSchema } from '../wire.js';
import { StoredFiles } from './stored-files.service.js';
import { Uploads } from './uploads.service.js';

const PATH = 'conversations/:id/files';

@AssistantController('Chat', PATH)
export class FilesController {
  constructor(
    private readonly uploads: Uploads,
    private readonly stored: StoredFiles,
    private readonly settings: Settings,
    server: HostServer,
  ) {
    server.keepBodyFromHost(PATH, 'streamed');
  }

  @Endpoint('POST', {
    id: 'uploadFile',
    summary: 'Upload a file, for a message to name in `fileIds`.',
    answers: { 201: uploadedFileSchema },
    refusals: [409, 415, 422],
  })
  async upload(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @UploadedForm() form: Upload,
  ): Promise<UploadedFile> {
    const maxBytes = this.settings.limits.maxFileBytes;
    const { id, name, mediaType, size } = await this.uploads
      .add(caller, conversationId, (timeoutMs) => form.receive({ maxBytes, timeoutMs }))
      .finally(() => form.discardRest());
    return { id, name, mediaType, size };
  }

  @Endpoint('GET :fileId', {
    id: 'downloadFile',
    summary: 'Download a file, as an attachment.',
    answers: { 200: { mediaTypes: ['*/*'], item: BINARY } },
  })
  async download(
    @CurrentActor() actor: Actor,
    @PathId('id') conversationId: string,
    @PathId('fileId') fileId: string,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const file = await this.uploads.requireReadable(actor, conversationId, fileId);
    await sendAttachment(response, file, this.stored.bytesOf(file));
  }

  @Endpoint('DELETE :fileId', {
    id: 'deleteFile',
    summary: "Remove an upload of the caller's that has not been sent.",
    answers: { 204: null },
  })
  remove(
    @CurrentCaller() caller: Caller,
    @PathId('id') conversationId: string,
    @PathId('fileId') fileId: string,
  ): Promise<void> {
    return this.uploads.removeUnsent(caller, conversationId, fileId);
  }
}
