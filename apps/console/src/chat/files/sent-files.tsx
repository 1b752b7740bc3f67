import { useMutation } from '@tanstack/react-query';
import type { Message, UploadedFile } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { codeOf, describeCode } from '../../ui/error-notice';
import { filesOf } from '../message-text';
import { useChatStore } from '../state/chat-context';
import { FileFace, formatSize, plainName } from './file-face';

/** Time for the browser to take over a download. */
const KEEP_URL_MS = 60_000;

export function SentFiles(props: { conversationId: string; message: Message }) {
  const { label } = useTexts().files;
  const files = filesOf(props.message);
  return (
    files.length > 0 && (
      <ul className="files" aria-label={label}>
        {files.map((file) => (
          <SentFile key={file.id} conversationId={props.conversationId} file={file} />
        ))}
      </ul>
    )
  );
}

function SentFile({ conversationId, file }: { conversationId: string; file: UploadedFile }) {
  const texts = useTexts();
  const { client } = useChatStore();
  const read = async () => (await client.files.download(conversationId, file.id)).blob();
  const { mutate, isPending, error } = useMutation({
    mutationFn: async () => save(await read(), plainName(file.name)),
  });
  return (
    <li>
      <button
        type="button"
        className="file"
        title={texts.files.download}
        aria-busy={isPending}
        onClick={() => {
          if (!isPending) mutate();
        }}
      >
        <FileFace {...file} read={read}>
          <small>{isPending ? texts.common.loading : formatSize(file.size, texts.locale)}</small>
        </FileFace>
      </button>
      {error && (
        <p className="field-note invalid" role="alert">
          {describeCode(texts, codeOf(error))}
        </p>
      )}
    </li>
  );
}

/** A blob's URL has the page's origin, so it must never have a type that a browser would show. */
function save(content: Blob, name: string): void {
  const link = document.createElement('a');
  link.href = URL.createObjectURL(new Blob([content], { type: 'application/octet-stream' }));
  link.download = name;
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), KEEP_URL_MS);
}
