import { Info, type LucideIcon } from 'lucide-react';
import type { ReactNode } from 'react';

interface Props {
  icon?: LucideIcon;
  action?: ReactNode;
  children: string;
}

/** News that is nobody's mistake. */
export function CalmNotice({ icon: Icon = Info, action, children }: Props) {
  return (
    <div className="notice calm">
      <Icon />
      <p role="status">{children}</p>
      {action}
    </div>
  );
}
