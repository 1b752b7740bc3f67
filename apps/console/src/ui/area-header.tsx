import { ChevronRight } from 'lucide-react';
import type { ReactNode } from 'react';
import './area.css';

interface Props {
  title: string;
  /** Links to the pages above this one, outermost first. */
  trail?: ReactNode[];
  actions?: ReactNode;
  /** Links, of which the one with `aria-current` is the open tab. */
  tabs?: ReactNode;
}

export function AreaHeader({ title, trail = [], actions, tabs }: Props) {
  return (
    <div className="area-header">
      <div className="area-header-row">
        <div className="area-header-title">
          {trail.map((link, index) => (
            <span key={index}>
              {link}
              <ChevronRight />
            </span>
          ))}
          <h1>{title}</h1>
        </div>
        {actions}
      </div>
      {tabs && (
        <nav className="area-header-tabs" aria-label={title}>
          {tabs}
        </nav>
      )}
    </div>
  );
}
