import { type ReactNode, useCallback, useRef } from 'react';

interface Props {
  /** When it changes, the controls are replaced. */
  variant: string;
  className: string;
  children: ReactNode;
}

/**
 * Keeps the focus among controls that give way to others. It never lands on a button, which a
 * repeated Enter would press.
 */
export function FocusKeeper({ variant, className, children }: Props) {
  const hadFocus = useRef(false);
  const handOver = useCallback((box: HTMLDivElement) => {
    if (hadFocus.current) (box.querySelector('select') ?? box).focus();
    return () => {
      hadFocus.current = box.contains(document.activeElement);
    };
  }, []);
  return (
    <div key={variant} ref={handOver} className={className} tabIndex={-1}>
      {children}
    </div>
  );
}
