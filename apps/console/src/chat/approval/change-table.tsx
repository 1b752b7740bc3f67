import type { Approval, Change } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import '../card-note.css';
import './change-table.css';

/** A longer value scrolls in its cell, so that it does not push the other changes out of sight. */
const LONG_VALUE_CHARS = 240;

interface Props extends Pick<Approval, 'changes' | 'omittedChanges' | 'dependsOnEarlierStep'> {
  /** The changes have been carried out. */
  isMade: boolean;
}

export function ChangeTable({ changes, omittedChanges, dependsOnEarlierStep, isMade }: Props) {
  const texts = useTexts().changes;
  if (!changes) return null;
  if (changes.length === 0 && !omittedChanges)
    return <p className="card-note">{dependsOnEarlierStep ? texts.depends : texts.nothing}</p>;
  return (
    <div className="changes">
      <table>
        <thead>
          <tr>
            <th scope="col">{isMade ? texts.made : texts.proposed}</th>
            <th scope="col">{texts.before}</th>
            <th scope="col">{texts.after}</th>
          </tr>
        </thead>
        {changes.map((change, index) => (
          <ChangeRows key={index} {...change} />
        ))}
      </table>
      {omittedChanges ? <p className="changes-omitted">{texts.omitted(omittedChanges)}</p> : null}
      {dependsOnEarlierStep && <p className="changes-omitted">{texts.depends}</p>}
    </div>
  );
}

function ChangeRows({ label, action, fields, rows }: Change) {
  const texts = useTexts().changes;
  const isOneLine = action === 'update' && fields.length === 1 && rows === undefined;
  const name = <bdi className="change-name">{label}</bdi>;
  return (
    <tbody>
      {!isOneLine && (
        <tr>
          <th scope="rowgroup" colSpan={3}>
            {name}{' '}
            <span className="badge" data-tone={action === 'delete' ? 'danger' : undefined}>
              {texts.actions[action]}
              {/* A rehearsal's label begins with the count. */}
              {rows !== undefined && !label.startsWith(`${rows} `) && ` · ${texts.rows(rows)}`}
            </span>
          </th>
        </tr>
      )}
      {fields.map((field, index) => (
        <tr key={index}>
          <th scope="row">
            {isOneLine && <>{name} · </>}
            <bdi>{field.label}</bdi>
          </th>
          <td className="before">{action !== 'create' && <Value text={field.before} />}</td>
          <td className="after">{action !== 'delete' && <Value text={field.after} />}</td>
        </tr>
      ))}
    </tbody>
  );
}

/** Somebody's text, or a word for its absence that cannot be taken for that text. */
export function Value({ text }: { text: string | null }) {
  const texts = useTexts().changes;
  if (!text?.trim()) return <i className="no-value">{text === null ? texts.none : texts.empty}</i>;
  const isLong = text.length > LONG_VALUE_CHARS;
  return (
    <bdi className={isLong ? 'value long' : 'value'} tabIndex={isLong ? 0 : undefined}>
      {text}
    </bdi>
  );
}
