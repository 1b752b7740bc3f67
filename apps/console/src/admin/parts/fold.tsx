import { ChevronRight } from 'lucide-react';
import { type ReactNode, useState } from 'react';

/** An item of a list that opens. Its content is made only then. */
export function Fold({
  title,
  facts,
  children,
}: {
  title: string;
  facts: ReactNode;
  children: () => ReactNode;
}) {
  const [isOpen, setOpen] = useState(false);
  return (
    <li>
      <details className="admin-fold" onToggle={({ currentTarget }) => setOpen(currentTarget.open)}>
        <summary>
          <ChevronRight className="chevron" />
          <b>{title}</b>
          <span className="area-facts">{facts}</span>
        </summary>
        {isOpen && <div>{children()}</div>}
      </details>
    </li>
  );
}
