import { Plus } from 'lucide-react';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';

/** Asks for the key of what is added to a map. */
export function NewEntry({ onAdd }: { onAdd: (key: string) => void }) {
  const texts = useTexts().approval;
  const [key, setKey] = useState('');
  const add = () => {
    if (key.trim() === '') return;
    onAdd(key.trim());
    setKey('');
  };
  return (
    <div className="new-entry">
      <input
        className="input"
        dir="auto"
        aria-label={texts.entryName}
        placeholder={texts.entryName}
        value={key}
        onChange={({ target }) => setKey(target.value)}
        onKeyDown={(event) => {
          if (event.key !== 'Enter') return;
          // It would approve the proposal.
          event.preventDefault();
          add();
        }}
      />
      <button type="button" className="button" onClick={add}>
        <Plus />
        {texts.addEntry}
      </button>
    </div>
  );
}
