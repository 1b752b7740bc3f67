import type { ReactNode } from 'react';

/** It takes the focus, so that the keyboard can scroll a tab that has no controls. */
export function TabPanel({ label, children }: { label: string; children: ReactNode }) {
  return (
    <section className="area-scroll" aria-label={label} tabIndex={0}>
      <div className="area-column">{children}</div>
    </section>
  );
}
