import { keepPreviousData } from '@tanstack/react-query';
import { useState } from 'react';
import { LoadState } from '../../ui/load-state';
import { useDebounced } from '../../ui/use-debounced';
import { TextField } from '../parts/fields';
import { Section } from '../parts/layout';
import { useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';

/** Shows an administrator what an agent would find for them. */
export function TrialSearch({ collection }: { collection: string }) {
  const texts = useAdminTexts().documents;
  const [question, setQuestion] = useState('');
  const settled = useDebounced(question, 300).trim();
  return (
    <Section title={texts.trial}>
      <TextField label={texts.question} type="search" value={question} onChange={setQuestion} />
      {settled !== '' && <Passages collection={collection} question={settled} />}
    </Section>
  );
}

function Passages({ collection, question }: { collection: string; question: string }) {
  const texts = useAdminTexts().documents;
  const query = useAdminQuery(
    ['passages', collection, question],
    ({ knowledge }, options) =>
      knowledge.search(collection, { query: question, limit: 5 }, options),
    { placeholderData: keepPreviousData },
  );
  const passages = query.data ?? [];
  return (
    <>
      <LoadState query={query} />
      {query.data?.length === 0 && <p className="area-note">{texts.nothingFound}</p>}
      {passages.length > 0 && (
        <ol className="area-list">
          {passages.map(({ title, text }, place) => (
            <li key={place} className="area-item">
              <b dir="auto">{title}</b>
              <p className="admin-passage" dir="auto">
                {text}
              </p>
            </li>
          ))}
        </ol>
      )}
    </>
  );
}
