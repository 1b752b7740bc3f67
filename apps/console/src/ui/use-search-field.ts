import { useTexts } from '../i18n/texts';
import { useDebounced } from './use-debounced';
import { excessOf } from './use-length-limit';

/** The server refuses more. */
const MAX_CHARS = 200;
const PAUSE_MS = 200;

/** What to search for once the typing pauses. A text that is too long gives a `problem` instead. */
export function useSearchField(typed: string): { search: string; problem?: string } {
  const { tooLong } = useTexts().composer;
  const search = useDebounced(typed.trim(), PAUSE_MS);
  const excess = excessOf(search, MAX_CHARS);
  return excess > 0 ? { search: '', problem: tooLong(excess) } : { search };
}
