import type { FieldError } from 'nest-assistant/client';
import { useState } from 'react';
import { LoadState } from '../../ui/load-state';
import { CheckField, TextField } from '../parts/fields';
import { useTools } from '../queries';
import { useAdminTexts } from '../texts';
import { matches, parseSelectors, selects, withoutTool } from './selectors';

interface Props {
  agentId: string;
  /** The code's selectors, which an override stays within. */
  ceiling: string[] | undefined;
  errors: FieldError[] | undefined;
  value: string[];
  onChange: (selectors: string[]) => void;
}

/** The selectors as text, and the tools that they match. Either can be changed. */
export function ToolPicker({ agentId, ceiling, errors, value, onChange }: Props) {
  const { fields, settings: texts } = useAdminTexts();
  const query = useTools();
  // An agent gets a remote server's tools by that server, and never consults itself.
  const tools = (query.data ?? []).filter(
    ({ id, source }) =>
      source !== 'mcp' && !(source === 'consultation' && id.split('.')[2] === agentId),
  );
  const ids = tools.map(({ id }) => id);
  const [typed, setTyped] = useState('');
  // What is being typed stays as it is, with its last comma, for as long as it means the same.
  const text = parseSelectors(typed).join() === value.join() ? typed : value.join(', ');
  const unmatched = query.data
    ? value.filter((selector) => !ids.some((id) => matches(selector, id)))
    : [];
  const limitations = new Set(
    tools.flatMap(({ id, limitation }) => (limitation && selects(value, id) ? [limitation] : [])),
  );

  return (
    <>
      <TextField
        label={fields.toolSelectors}
        rows={1}
        errors={errors}
        hint={unmatched.length > 0 ? texts.unmatched(unmatched.join(', ')) : texts.selectorsHint}
        value={text}
        onChange={(next) => {
          setTyped(next);
          onChange(parseSelectors(next));
        }}
      />
      <LoadState query={query} />
      {[...limitations].map((limitation) => (
        <p key={limitation} className="area-note admin-text">
          {limitation}
        </p>
      ))}
      {tools.length > 0 && (
        <fieldset className="admin-checks">
          <legend>
            {texts.matched(ids.filter((id) => selects(value, id)).length, ids.length)}
          </legend>
          <div className="admin-tools">
            {tools.map(({ id, displayName, effect, description, problem }) => {
              const isBeyondCode = ceiling !== undefined && !selects(ceiling, id);
              return (
                <CheckField
                  key={id}
                  label={displayName ?? id}
                  hint={problem ?? description}
                  disabled={isBeyondCode && !selects(value, id)}
                  value={selects(value, id)}
                  onChange={(isOn) => onChange(isOn ? [...value, id] : withoutTool(value, id, ids))}
                >
                  {displayName && <code className="tool-id">{id}</code>}{' '}
                  {effect === 'mutation' && (
                    <span className="badge" data-tone="attention">
                      {texts.changes}
                    </span>
                  )}{' '}
                  {isBeyondCode && <span className="badge">{texts.beyondCode}</span>}
                </CheckField>
              );
            })}
          </div>
        </fieldset>
      )}
    </>
  );
}
