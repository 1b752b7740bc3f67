import './area.css';

/** For the eye only: the control that it sits in has `aria-keyshortcuts`. */
export function KeyHint({ children }: { children: string }) {
  return (
    <kbd className="key-hint" aria-hidden>
      {children}
    </kbd>
  );
}
