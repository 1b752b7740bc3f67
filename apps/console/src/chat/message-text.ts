import type { FilePart, Message } from 'nest-assistant/client';
import type { Outgoing } from './state/chat-store';

export function textOf(message: Message): string {
  return message.parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
}

export function filesOf(message: Message): FilePart[] {
  return message.parts.filter((part) => part.type === 'file');
}

export function hasEnded({ status }: Message): boolean {
  return status === 'completed' || status === 'failed' || status === 'cancelled';
}

/** A person's message, to be sent once more. */
export function repeatOf(message: Message): Outgoing {
  return { text: textOf(message), files: filesOf(message), isDraft: false };
}
