import { ImageOff } from 'lucide-react';
import type { ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { CopyButton } from '../ui/copy-button';
import type { Direction } from '../ui/direction';
import { safeLink } from './safe-link';

/** Numbers without a letter that can be seen, such as `[1]`. */
const LIKE_A_CITATION = /^(?=.*\p{N})[\P{L}\p{DI}]+$/su;

interface LinkProps {
  href: string;
  /** The text of `children`. */
  words: string;
  dir: Direction | undefined;
  /** Shown if the address is not safe. */
  otherwise: ReactNode;
  children: ReactNode;
}

export function Link({ href, words, dir, otherwise, children }: LinkProps) {
  const address = safeLink(href, location.origin);
  if (!address) return otherwise;
  const { host, pathname } = new URL(address);
  // The tooltip is the real address, whatever title the text asked for.
  return (
    <a href={address} title={address} dir={dir} target="_blank" rel="noopener noreferrer">
      {children}
      {/* Only a retrieved passage may pass for a source, so such a link says where it leads. */}
      {LIKE_A_CITATION.test(words) && ` (${host || pathname})`}
    </a>
  );
}

/** Loading an image would let an injected prompt carry data away in its URL, without a click. */
export function BlockedImage({ alt }: { alt: string }) {
  const texts = useTexts().chat;
  return (
    <bdi className="blocked-image">
      <ImageOff />
      {alt ? texts.image(alt) : texts.bareImage}
    </bdi>
  );
}

/** A direction mark would show code in another order than it runs in, so it is spelled out. */
const spelledOut = (code: string) =>
  code.replace(
    /[\u202a-\u202e\u2066-\u2069]/g,
    (mark) => `<U+${mark.charCodeAt(0).toString(16).toUpperCase()}>`,
  );

export function Code({ children }: { children: string }) {
  return <code dir="ltr">{spelledOut(children)}</code>;
}

export function CodeBlock({ code }: { code: string }) {
  const texts = useTexts();
  return (
    <div className="code-block" dir="ltr">
      <pre tabIndex={0}>
        <Code>{code}</Code>
      </pre>
      <CopyButton label={texts.common.copy} getText={() => code} />
    </div>
  );
}

export function TaskBox({ isDone }: { isDone: boolean }) {
  const { task } = useTexts().chat;
  return (
    <input type="checkbox" checked={isDone} disabled aria-label={isDone ? task.done : task.open} />
  );
}
