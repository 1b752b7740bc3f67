import type { SubjectTypeSummary } from 'nest-assistant/client';
import { useState } from 'react';
import { useNavigate } from 'react-router';
import { subjectPath } from '../shell/paths';
import { Field } from '../ui/field';
import { useThreadTexts } from './texts';

/** For a type whose resolver has no search. */
export function SubjectIdForm({ type }: { type: SubjectTypeSummary }) {
  const texts = useThreadTexts().finder;
  const navigate = useNavigate();
  const [id, setId] = useState('');
  return (
    <form
      className="form"
      onSubmit={(event) => {
        event.preventDefault();
        void navigate(subjectPath(type.id, id.trim()));
      }}
    >
      <Field label={`${type.name} · ${texts.id}`} hint={texts.idHint}>
        {(control) => (
          <input
            {...control}
            dir="auto"
            required
            value={id}
            onChange={(event) => setId(event.target.value)}
          />
        )}
      </Field>
      <div className="actions">
        <button className="button primary">{texts.open}</button>
      </div>
    </form>
  );
}
