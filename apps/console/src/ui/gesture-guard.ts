import { useEffect, useLayoutEffect, useSyncExternalStore } from 'react';

/** Longer than the slowest double click, which systems put at half a second. */
const GESTURE_MS = 700;

const listeners = new Set<() => void>();
let hold: ReturnType<typeof setTimeout> | undefined;
let controlCount = 0;
let pressedAt = -Infinity;

// A host that renders on its server imports this there too.
if (typeof window !== 'undefined') {
  addEventListener('pointerdown', () => (pressedAt = performance.now()), { capture: true });
  // Enter repeats while it is held, and would send a form that takes the focus, however late that opens.
  addEventListener('keydown', ({ key, repeat }) => key === 'Enter' && repeat && holdDecisions(), {
    capture: true,
  });
}

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

function setHold(next: typeof hold): void {
  clearTimeout(hold);
  hold = next;
  for (const listener of listeners) listener();
}

/** It holds the whole page, because what comes or goes also moves its neighbours under the pointer. */
export function holdDecisions(): void {
  setHold(setTimeout(() => setHold(undefined), GESTURE_MS));
}

/** A press that is held back prolongs the hold, so a run of presses counts as one gesture. */
function admit(): boolean {
  const isAdmitted = hold === undefined;
  holdDecisions();
  return isAdmitted;
}

/**
 * For a control that decides with one press. Nothing can be decided for a moment after a decision,
 * and after such a control has gone, has joined others, or has appeared on the heels of a click.
 * `shown` names what it decides, while it is there.
 */
export function useGestureGuard(shown: string | undefined) {
  useLayoutEffect(() => {
    if (shown === undefined) return;
    if (controlCount > 0 || performance.now() - pressedAt < GESTURE_MS) holdDecisions();
    return holdDecisions;
  }, [shown]);
  // Counted a moment later, since controls that appear together have not moved each other.
  useEffect(() => {
    if (shown === undefined) return;
    controlCount += 1;
    return () => void (controlCount -= 1);
  }, [shown]);
  const isHeld = useSyncExternalStore(
    subscribe,
    () => shown !== undefined && hold !== undefined,
    () => false,
  );
  return { isHeld, admit: () => shown === undefined || admit() };
}
