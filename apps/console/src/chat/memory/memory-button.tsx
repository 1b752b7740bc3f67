import { useState, type ComponentProps } from 'react';
import { MemoryDialog } from './memory-dialog';

/** Opens the person's memories. It must not stand in a paragraph or a form, which cannot hold the dialog. */
export function MemoryButton(props: ComponentProps<'button'>) {
  const [isOpen, setOpen] = useState(false);
  return (
    <>
      <button type="button" {...props} onClick={() => setOpen(true)} />
      {isOpen && <MemoryDialog onClose={() => setOpen(false)} />}
    </>
  );
}
