import type { LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';
import './area.css';

interface Props {
  icon: LucideIcon;
  title: string;
  text: string;
  children?: ReactNode;
}

/** An empty state under a page's own heading. */
export function Placeholder({ icon: Icon, title, text, children }: Props) {
  return (
    <div className="empty-state placeholder">
      <span className="empty-state-icon">
        <Icon />
      </span>
      <h2>{title}</h2>
      <p>{text}</p>
      {children && <div className="actions">{children}</div>}
    </div>
  );
}
