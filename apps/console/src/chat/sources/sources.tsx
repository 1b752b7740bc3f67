import { ChevronDown } from 'lucide-react';
import type { Message, SourcePart } from 'nest-assistant/client';
import { createContext, useContext, useState, type ReactNode } from 'react';
import { useTexts } from '../../i18n/texts';
import { containDirectionMarks, directionOf } from '../../ui/direction';
import { IconButton } from '../../ui/icon-button';
import { safeLink } from '../safe-link';
import './sources.css';

const NONE: SourcePart[] = [];

/** What the text inside may cite. */
export const SourcesContext = createContext(NONE);

/** Around the parts of an answer. It lists the answer's sources below them. */
export function WithSources({ message, children }: { message: Message; children: ReactNode }) {
  const { label } = useTexts().sources;
  const sources = message.parts
    .filter((part) => part.type === 'source')
    .sort((one, other) => one.number - other.number);
  // The same empty list each time, so that a delta does not redraw the texts before it.
  return (
    <SourcesContext.Provider value={sources.length > 0 ? sources : NONE}>
      {children}
      {sources.length > 0 && (
        <div className="sources">
          <p aria-hidden>{label}</p>
          <ol aria-label={label}>
            {sources.map((source) => (
              <Source key={source.number} {...source} />
            ))}
          </ol>
        </div>
      )}
    </SourcesContext.Provider>
  );
}

function Source({ number, title, text, link }: SourcePart) {
  const texts = useTexts().sources;
  const [isOpen, setOpen] = useState(false);
  const address = safeLink(link ?? undefined, location.origin);
  const name = <bdi>{containDirectionMarks(title)}</bdi>;
  return (
    <li value={number} tabIndex={-1}>
      <span className="citation">{number}</span>
      <div>
        {address ? (
          <a href={address} title={address} target="_blank" rel="noopener noreferrer">
            {name}
          </a>
        ) : (
          name
        )}
        <p dir={directionOf(text)}>{text}</p>
      </div>
      <IconButton
        className="small"
        icon={ChevronDown}
        label={texts.whole(number)}
        aria-expanded={isOpen}
        data-unfolds
        onClick={() => setOpen(!isOpen)}
      />
    </li>
  );
}

/** Leads to its passage below the answer. */
export function Citation({ number }: { number: number }) {
  const texts = useTexts().sources;
  const title = useContext(SourcesContext).find((source) => source.number === number)?.title;
  return (
    <a
      className="citation"
      href={location.href}
      title={title}
      aria-label={`${texts.one} ${number}: ${title ?? ''}`}
      onClick={(event) => {
        // An address with a fragment would not reach into the widget, and would disturb a host's router.
        event.preventDefault();
        event.stopPropagation();
        const answer = event.currentTarget.closest('.message');
        const source = answer?.querySelector<HTMLElement>(`.sources [value="${number}"]`);
        source?.querySelector<HTMLElement>('[aria-expanded="false"]')?.click();
        source?.focus();
      }}
    >
      {number}
    </a>
  );
}
