import { ImageOff } from 'lucide-react';
import { memo, useRef, type ComponentProps } from 'react';
import ReactMarkdown, { type Components } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { useTexts } from '../i18n/texts';
import { CopyButton } from '../ui/copy-button';
import { ErrorBoundary } from '../ui/error-boundary';
import { safeLink } from './safe-link';
import './markdown.css';

function Link({ href, children }: ComponentProps<'a'>) {
  const address = safeLink(href, location.origin);
  if (!address) return children;
  // The tooltip is the real address, whatever title the text asked for.
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children}
    </a>
  );
}

/** Loading an image would let an injected prompt carry data away in its URL, without a click. */
function BlockedImage({ alt = '' }: ComponentProps<'img'>) {
  return (
    <span className="blocked-image">
      <ImageOff />
      {useTexts().chat.image(alt)}
    </span>
  );
}

function CodeBlock({ children }: ComponentProps<'pre'>) {
  const texts = useTexts();
  const code = useRef<HTMLPreElement>(null);
  return (
    <div className="code-block">
      <pre ref={code} tabIndex={0}>
        {children}
      </pre>
      <CopyButton label={texts.common.copy} getText={() => code.current?.textContent ?? ''} />
    </div>
  );
}

function Table({ children }: ComponentProps<'table'>) {
  return (
    <div className="table-scroll" tabIndex={0}>
      <table>{children}</table>
    </div>
  );
}

function TaskBox({ checked = false }: ComponentProps<'input'>) {
  const { task } = useTexts().chat;
  return (
    <input
      type="checkbox"
      checked={checked}
      disabled
      aria-label={checked ? task.done : task.open}
    />
  );
}

const plugins = [remarkGfm];
const components: Components = {
  a: Link,
  h1: 'h2',
  img: BlockedImage,
  input: TaskBox,
  pre: CodeBlock,
  table: Table,
};

/** Untrusted Markdown. HTML in it is shown as the text that it is. */
export const Markdown = memo(function Markdown({ text }: { text: string }) {
  const footnoteLabel = useTexts().chat.footnotes;
  return (
    <div className="markdown">
      {/* The parser recurses, so text that nests deeply enough overflows the stack. */}
      <ErrorBoundary fallback={<p className="unparsed">{text}</p>}>
        <ReactMarkdown
          remarkPlugins={plugins}
          remarkRehypeOptions={{ footnoteLabel, footnoteBackContent: '' }}
          components={components}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});
