import { type ReactNode, useState } from 'react';
import { ActionButton } from '../../ui/action-button';
import { TimeAgo } from '../../ui/time-ago';
import { useAdminTexts } from '../texts';
import { Fold } from './fold';

const SHOWN_AT_ONCE = 20;

interface Version {
  version: number;
  updatedAt: string | null;
  updatedBy: string | null;
  updatedByName?: string;
}

interface Props<Saved> {
  /** Newest first. */
  versions: Saved[];
  labelOf?: (saved: Saved) => string;
  children: (saved: Saved, before: Saved | undefined) => ReactNode;
}

/** Versions that fold open. What is in one is worked out only then. */
export function History<Saved extends Version>({ versions, labelOf, children }: Props<Saved>) {
  const { common, versions: texts } = useAdminTexts();
  const [count, setCount] = useState(SHOWN_AT_ONCE);
  return (
    <>
      <ul className="area-list">
        {versions.slice(0, count).map((saved, index) => (
          <Fold
            key={saved.version}
            title={common.version(saved.version)}
            facts={
              <>
                {labelOf && <span>{labelOf(saved)}</span>}
                {saved.updatedAt && <TimeAgo at={saved.updatedAt} />}
                {saved.updatedBy && (
                  <span>{common.by(saved.updatedByName ?? saved.updatedBy)}</span>
                )}
              </>
            }
          >
            {() => children(saved, versions[index + 1])}
          </Fold>
        ))}
      </ul>
      {count < versions.length && (
        <ActionButton className="small area-more" onPress={() => setCount(count + SHOWN_AT_ONCE)}>
          {texts.more}
        </ActionButton>
      )}
    </>
  );
}
