import type { ToolCallPart } from 'nest-assistant/client';
import { useEffect, useState, type ReactNode } from 'react';
import type { DisplayRenderer } from './public-types';

interface Props {
  host: HTMLElement;
  renderer: DisplayRenderer;
  call: ToolCallPart;
  /** Takes the place of a renderer that has failed. */
  children: ReactNode;
}

/** What a renderer makes is a child of the widget's element, shown in a slot, so the page's styles reach it. */
export function HostDisplay({ children, ...props }: Props) {
  // A display never changes, while a framework hands over a new function with every render. Drawing
  // again would lose what the person has done in the component, and could set off the next render.
  const [{ host, renderer, call }] = useState(props);
  const [hasFailed, setFailed] = useState(false);
  const slot = `display-${call.invocationId}`;

  useEffect(() => {
    const { toolId, invocationId, display } = call;
    const report = (error: unknown) => console.error(`The renderer of ${toolId} failed.`, error);
    const element = document.createElement('div');
    element.slot = slot;
    element.dataset.tool = toolId;
    host.append(element);

    const drawing = new Promise((resolve) =>
      resolve(renderer(structuredClone(display), element, { toolId, invocationId })),
    );
    const drawn = drawing.catch((error: unknown) => {
      report(error);
      element.remove();
      setFailed(true);
    });
    return () => {
      element.remove();
      drawn
        .then((cleanUp) => typeof cleanUp === 'function' && (cleanUp as () => unknown)())
        .catch(report);
    };
  }, [host, renderer, call, slot]);

  return hasFailed ? children : <slot className="display-slot" name={slot} />;
}
