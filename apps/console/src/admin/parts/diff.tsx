import { diffWordsWithSpace } from 'diff';
import { useMemo } from 'react';
import { useAdminTexts } from '../texts';

/** Two long texts with nothing in common would hold the page up. */
const MAX_DIFF_MS = 100;

export function TextDiff({ before, after }: { before: string; after: string }) {
  const texts = useAdminTexts().common;
  const parts = useMemo(
    () =>
      diffWordsWithSpace(before, after, { timeout: MAX_DIFF_MS }) ?? [
        { value: before, removed: true, added: false },
        { value: after, removed: false, added: true },
      ],
    [before, after],
  );
  return (
    <p className="admin-diff">
      {parts.map(({ value, added, removed }, index) => {
        if (!added && !removed) return value;
        const Mark = added ? 'ins' : 'del';
        return (
          <Mark key={index}>
            <span className="sr-only">{added ? texts.added : texts.removed} </span>
            {value}
          </Mark>
        );
      })}
    </p>
  );
}
