import type { SyntheticEvent } from 'react';
import { useTexts } from '../i18n/texts';

/** As the server counts: an emoji or a rare Chinese character is one, although `length` says two. */
export function excessOf(text: string, maxChars: number): number {
  return Array.from(text.trim()).length - maxChars;
}

/**
 * An `onInput` that keeps the form from being sent while its field is too long, and says by how much.
 * `maxLength` counts differently, and cuts off pasted text without a word.
 */
export function useLengthLimit(maxChars: number) {
  const { tooLong } = useTexts().composer;
  return ({ currentTarget: field }: SyntheticEvent<HTMLInputElement | HTMLTextAreaElement>) => {
    const excess = excessOf(field.value, maxChars);
    field.setCustomValidity(excess > 0 ? tooLong(excess) : '');
  };
}
