import { type ReactNode, useId } from 'react';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { useAdminTexts } from '../texts';

export interface Overwrite {
  /** From what someone else saved to what would replace it. Absent if they changed other fields. */
  diff: ReactNode;
  save: () => void;
}

/** In a long text, the first change may be far down. */
function scrollToChange(box: HTMLElement | null) {
  const change = box?.querySelector<HTMLElement>('del, ins');
  if (box && change) box.scrollTop = change.offsetTop - box.clientHeight / 2;
}

export function Conflict({ diff, save }: Overwrite) {
  const texts = useAdminTexts().common;
  const titleId = useId();
  const action = (
    <ActionButton className="small" onPress={save}>
      {texts.saveAnyway}
    </ActionButton>
  );
  return (
    <>
      <Notice role="alert" action={action}>
        {diff ? texts.conflict : `${texts.conflict} ${texts.othersStay}`}
      </Notice>
      {diff && (
        <section
          ref={scrollToChange}
          className="admin-conflict"
          aria-labelledby={titleId}
          tabIndex={0}
        >
          <b id={titleId}>{texts.overwritten}</b>
          {diff}
        </section>
      )}
    </>
  );
}
