import { useDebounced } from '../../ui/use-debounced';

const TYPING_PAUSE_MS = 250;

/** A draft as it was at the last pause in typing. It goes by content, since each render makes a new object. */
export function useSettled<Draft>(draft: Draft): Draft {
  return JSON.parse(useDebounced(JSON.stringify(draft), TYPING_PAUSE_MS)) as Draft;
}
