import { ArrowUpRight, Bell } from 'lucide-react';
import type { Message } from 'nest-assistant/client';
import { useTexts } from '../i18n/texts';
import { containDirectionMarks, directionOf } from '../ui/direction';
import { useNow } from '../ui/use-now';
import { Markdown } from './markdown';
import { textOf } from './message-text';
import { safeLink } from './safe-link';
import './application-message.css';

const TIME = { timeStyle: 'short' } as const;
const DAY = { dateStyle: 'medium' } as const;

/** It always says where it is from, so that a sender's name cannot pass for the assistant. */
export function ApplicationMessage({ message }: { message: Message }) {
  const texts = useTexts();
  const { title, sender, createdAt } = message;
  const address = safeLink(message.link, location.origin);
  const sentAt = new Date(createdAt);
  const isToday = sentAt.toDateString() === new Date(useNow(60_000)).toDateString();
  return (
    <div className="application-message">
      <p className="application-origin">
        <Bell />
        <span>
          {texts.application.origin}
          {sender && (
            <>
              {' · '}
              <bdi>{containDirectionMarks(sender)}</bdi>
            </>
          )}
        </span>
        <time dateTime={createdAt} title={sentAt.toLocaleString(texts.locale)}>
          {sentAt.toLocaleString(texts.locale, isToday ? TIME : DAY)}
        </time>
      </p>
      {title && <h2 dir={directionOf(title)}>{title}</h2>}
      <Markdown text={textOf(message)} />
      {address && (
        <a
          className="button small"
          href={address}
          title={address}
          target="_blank"
          rel="noopener noreferrer"
        >
          {texts.application.open}
          <ArrowUpRight />
        </a>
      )}
    </div>
  );
}
