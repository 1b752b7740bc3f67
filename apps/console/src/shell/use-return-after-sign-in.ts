// For a host whose sign-in always ends at the console's start. The tab remembers the place that was
// left to sign in, and goes there once.
import { useEffect, useState } from 'react';
import { useLocation, useNavigate } from 'react-router';
import { awaitSignIn, isSignInAwaited } from '../ui/sign-in';
import { tabStorage } from './browser-storage';
import { readSettings } from './settings';

const PLACE_KEY = 'nest-assistant.return-to';
const LEFT_AT_KEY = 'nest-assistant.return-to.left-at';

/** Someone who takes longer has given up, and opens the console for another reason. */
const SIGN_IN_MS = 30 * 60_000;

/** A page of the console other than its start. No other host can be written like this. */
const INNER_PAGE = /^\/\w/;

// From the first moment, since a token callback may leave for the sign-in page before anything is drawn.
const endFirstWait = awaitSignIn();
addEventListener('pagehide', () => {
  const root = readSettings().path.replace(/\/$/, '');
  const place = location.pathname.slice(root.length) + location.search + location.hash;
  if (!isSignInAwaited() || !INNER_PAGE.test(place)) return;
  tabStorage.setItem(PLACE_KEY, place);
  tabStorage.setItem(LEFT_AT_KEY, String(Date.now()));
});

function placeLeft(): string | undefined {
  const place = tabStorage.getItem(PLACE_KEY) ?? '';
  const isRecent = Date.now() - Number(tabStorage.getItem(LEFT_AT_KEY)) < SIGN_IN_MS;
  return isRecent && INNER_PAGE.test(place) ? place : undefined;
}

/** Returns true while the console is on its way from the start to that place. */
export function useReturnAfterSignIn(isAdmitted: boolean): boolean {
  const isAtStart = useLocation().pathname === '/';
  const navigate = useNavigate();
  const [goal, setGoal] = useState(placeLeft);
  if (goal && !isAtStart) setGoal(undefined);

  // Not before the person is in, since the host's token callback may need the address as it came.
  useEffect(() => {
    if (!isAdmitted) return;
    endFirstWait();
    tabStorage.removeItem(PLACE_KEY);
    tabStorage.removeItem(LEFT_AT_KEY);
    if (goal) void navigate(goal, { replace: true });
  }, [isAdmitted, goal, navigate]);

  return goal !== undefined;
}
