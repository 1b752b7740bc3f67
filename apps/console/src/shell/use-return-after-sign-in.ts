import { useEffect, useLayoutEffect, useState } from 'react';
import { createPath, useLocation, useNavigate } from 'react-router';
import { isSignInAwaited } from '../ui/sign-in';
import { tabStorage } from './browser-storage';

const PLACE_KEY = 'nest-assistant.return-to';
const LEFT_AT_KEY = 'nest-assistant.return-to.left-at';

/** Someone who takes longer has given up, and opens the console for another reason. */
const SIGN_IN_MS = 30 * 60_000;

const START = '/';

function placeLeft(): string | undefined {
  const place = tabStorage.getItem(PLACE_KEY) ?? '';
  const isRecent = Date.now() - Number(tabStorage.getItem(LEFT_AT_KEY)) < SIGN_IN_MS;
  return isRecent && /^\/[\w-]/.test(place) ? place : undefined;
}

/**
 * For a host whose sign-in always ends at the console's start: the tab remembers the place that was
 * left to sign in, and goes there once. Returns true while the start should not be shown for that.
 */
export function useReturnAfterSignIn(isAdmitted: boolean): boolean {
  const location = useLocation();
  const navigate = useNavigate();
  const isAtStart = location.pathname === START;
  const [goal, setGoal] = useState(() => (isAtStart ? placeLeft() : undefined));
  if (goal && !isAtStart) setGoal(undefined);

  // Not before the person is in, since the host's token callback may need the address as it came.
  useEffect(() => {
    if (!isAdmitted) return;
    tabStorage.removeItem(PLACE_KEY);
    tabStorage.removeItem(LEFT_AT_KEY);
  }, [isAdmitted]);
  useEffect(() => {
    if (isAdmitted && goal) void navigate(goal, { replace: true });
  }, [isAdmitted, goal, navigate]);

  useLayoutEffect(() => {
    function remember() {
      if (isAtStart || (isAdmitted && !isSignInAwaited())) return;
      tabStorage.setItem(PLACE_KEY, createPath(location));
      tabStorage.setItem(LEFT_AT_KEY, String(Date.now()));
    }
    addEventListener('pagehide', remember);
    return () => removeEventListener('pagehide', remember);
  }, [isAdmitted, isAtStart, location]);

  return goal !== undefined;
}
