import { History } from 'lucide-react';
import { useTexts } from '../i18n/texts';
import './card-note.css';

/** Says why the changes of an answer are still there, after a retry or an edit has replaced it. */
export function ReplacedNote() {
  return (
    <p className="card-note replaced-note">
      <History />
      {useTexts().chat.replaced}
    </p>
  );
}
