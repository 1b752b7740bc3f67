import type { Part, ToolCallPart } from 'nest-assistant/client';
import { createContext, memo, use, type ReactNode } from 'react';
import { DisplayValue } from './display-value';
import './display.css';

/** Lets the host's page draw a display. `plain` is what is shown when it does not. */
export type DrawDisplay = (call: ToolCallPart, plain: ReactNode) => ReactNode;

export const DrawDisplayContext = createContext<DrawDisplay>((_call, plain) => plain);

/** What a call has for the person's screen. Memoized, since a table is costly to draw for each delta. */
export const CallDisplay = memo(function CallDisplay({ part }: { part: Part }) {
  const draw = use(DrawDisplayContext);
  if (part.type !== 'tool-call' || part.display === undefined) return null;
  return (
    <div className="display">
      {draw(part, <DisplayValue value={part.display} label={part.displayName} />)}
    </div>
  );
});
