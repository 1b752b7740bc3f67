import { useInboxTexts } from './texts';

const MODIFIER = /Mac|iPad/.test(navigator.userAgent) ? '⌘' : 'Ctrl';

/** The keys that have no button to show them on. */
export function KeyLegend({ canSelect }: { canSelect: boolean }) {
  const texts = useInboxTexts().keys;
  const entry = (label: string, ...keys: string[]) => (
    <span>
      {keys.map((key) => (
        <kbd key={key} className="key-hint">
          {key}
        </kbd>
      ))}
      {label}
    </span>
  );
  return (
    <p className="area-facts inbox-keys">
      {entry(texts.move, 'J', 'K')}
      {canSelect && entry(texts.select, 'X')}
      {entry(texts.send, `${MODIFIER} Enter`)}
    </p>
  );
}
