import type { ReactNode } from 'react';
import { onFirstClick } from './first-click';
import { KeyHint } from './key-hint';
import { useShortcuts } from './use-shortcuts';

interface Props {
  className?: string;
  /** A capital letter that presses it. */
  shortcut?: string;
  isBusy?: boolean;
  autoFocus?: boolean;
  onPress: () => void;
  children: ReactNode;
}

export function ActionButton({
  className = '',
  shortcut,
  isBusy = false,
  autoFocus,
  onPress,
  children,
}: Props) {
  const press = () => {
    if (!isBusy) onPress();
  };
  useShortcuts(shortcut ? { [shortcut.toLowerCase()]: press } : {});
  return (
    <button
      type="button"
      className={`button ${className}`}
      aria-disabled={isBusy}
      aria-keyshortcuts={shortcut}
      autoFocus={autoFocus}
      onClick={onFirstClick(press)}
    >
      {children}
      {shortcut && <KeyHint>{shortcut}</KeyHint>}
    </button>
  );
}
