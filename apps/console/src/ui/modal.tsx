import { useLayoutEffect, useRef, type ComponentProps } from 'react';
import { holdDecisions } from './gesture-guard';
import { leaveKeyToInputMethod } from './input-method';

interface Props extends Omit<ComponentProps<'dialog'>, 'onClose'> {
  onClose: () => void;
}

/** Open for as long as it is mounted. The browser traps the focus, and gives it back afterwards. */
export function Modal({ onClose, ...props }: Props) {
  const ref = useRef<HTMLDialogElement>(null);
  useLayoutEffect(() => {
    const dialog = ref.current;
    dialog?.showModal();
    dialog?.querySelector<HTMLElement>('[data-initial-focus]')?.focus();
    return () => {
      dialog?.close();
      // A proposal behind it comes under the pointer that closed it.
      holdDecisions();
    };
  }, []);

  return (
    <dialog
      {...props}
      ref={ref}
      onKeyDownCapture={leaveKeyToInputMethod}
      onClose={({ target, currentTarget }) => {
        // React passes on the event of a nested dialog, and of one that has opened again since.
        // Preact also passes on that of one that was unmounted, which no person has closed.
        if (target === currentTarget && !currentTarget.open && currentTarget.isConnected) onClose();
      }}
    />
  );
}
