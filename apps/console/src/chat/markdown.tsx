import { ImageOff } from 'lucide-react';
import { type ComponentProps, memo, use, useRef } from 'react';
import ReactMarkdown, { type Components, type ExtraProps } from 'react-markdown';
import remarkGfm from 'remark-gfm';
import { useTexts } from '../i18n/texts';
import { CopyButton } from '../ui/copy-button';
import { ErrorBoundary } from '../ui/error-boundary';
import { safeLink } from './safe-link';
import { markCitations } from './sources/citations';
import { Citation, SourcesContext } from './sources/sources';
import './markdown.css';

type ChildNode = NonNullable<ExtraProps['node']>['children'][number];

/** Numbers without a letter that can be seen, such as `[1]`. */
const LIKE_A_CITATION = /^(?=.*\p{N})[\P{L}\p{DI}]+$/su;

function wordsOf(node: ExtraProps['node'] | ChildNode): string {
  if (node?.type === 'text') return node.value;
  return node?.type === 'element' ? node.children.map(wordsOf).join('') : '';
}

function Link({ href, children, node }: ComponentProps<'a'> & ExtraProps) {
  const address = safeLink(href, location.origin);
  if (!address) return children;
  const { host, pathname } = new URL(address);
  // The tooltip is the real address, whatever title the text asked for.
  return (
    <a href={address} title={address} target="_blank" rel="noopener noreferrer">
      {children}
      {/* Only a retrieved passage may pass for a source, so such a link says where it leads. */}
      {LIKE_A_CITATION.test(wordsOf(node)) && ` (${host || pathname})`}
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

const components: Components = {
  a: Link,
  cite: Citation,
  h1: 'h2',
  img: BlockedImage,
  input: TaskBox,
  pre: CodeBlock,
  table: Table,
};

interface Props {
  text: string;
  /** It is the answer's own text. The numbers in a text that the answer quotes mean something else. */
  canCite?: boolean;
}

/** Untrusted Markdown. HTML in it is shown as the text that it is. */
export const Markdown = memo(function Markdown({ text, canCite }: Props) {
  const footnoteLabel = useTexts().chat.footnotes;
  const sources = use(SourcesContext);
  const numbers = canCite ? sources.map(({ number }) => number) : [];
  return (
    <div className="markdown">
      {/* The parser recurses, so text that nests deeply enough overflows the stack. */}
      <ErrorBoundary fallback={<p className="unparsed">{text}</p>}>
        <ReactMarkdown
          remarkPlugins={[remarkGfm, () => markCitations(numbers)]}
          remarkRehypeOptions={{ footnoteLabel, footnoteBackContent: '' }}
          components={components}
        >
          {text}
        </ReactMarkdown>
      </ErrorBoundary>
    </div>
  );
});
