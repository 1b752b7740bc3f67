import { CircleAlert } from 'lucide-react';
import { AssistantClientError } from 'nest-assistant/client';
import { createContext, useContext, useEffect, type ReactNode, type SyntheticEvent } from 'react';
import { sentenceFor, TOKEN_UNAVAILABLE } from '../i18n/errors';
import { useTexts, type Texts } from '../i18n/texts';
import { awaitSignIn, signInAddress } from './sign-in';

export const SignInUrlContext = createContext<string | undefined>(undefined);

export function codeOf(error: unknown): string | null {
  if (!(error instanceof AssistantClientError)) return null;
  // A gateway in front of the host words its 401 in its own way.
  return error.status === 401 ? 'assistant-unauthenticated' : error.code;
}

/** An SDK's token callback throws when the session has ended. */
export function needsSignIn(error: unknown): boolean {
  const code = codeOf(error);
  return code === 'assistant-unauthenticated' || code === TOKEN_UNAVAILABLE;
}

/** The person is an administrator, and the server names the option that would let them do this too. */
export function needsOperator(error: unknown): boolean {
  return codeOf(error) === 'assistant-forbidden' && String(error).includes('operatorPolicy');
}

export function describeCode(texts: Texts, code: string | null): string {
  return sentenceFor(texts.errors, code) ?? texts.common.unknownError;
}

export function Notice(props: { children: string; action?: ReactNode; role?: 'alert' }) {
  return (
    <div className="notice">
      <CircleAlert />
      <p role={props.role}>{props.children}</p>
      {props.action}
    </div>
  );
}

interface ErrorProps {
  error: unknown;
  onRetry?: () => void;
}

/** What went wrong, in a sentence, with the way on. Renders nothing without an error. */
export function ErrorNotice({ error, onRetry }: ErrorProps) {
  const texts = useTexts();
  if (!error) return null;
  return (
    <Notice
      role="alert"
      action={
        <div className="notice-actions">
          <WayOn error={error} onRetry={onRetry} isSmall />
        </div>
      }
    >
      {needsOperator(error) ? texts.common.needsOperator : describeCode(texts, codeOf(error))}
    </Notice>
  );
}

/** Trying again is offered beside signing in, which may have happened in another tab. */
export function WayOn({ error, onRetry, isSmall }: ErrorProps & { isSmall?: boolean }) {
  const texts = useTexts();
  const signInUrl = useContext(SignInUrlContext);
  const isSignedOut = needsSignIn(error);
  useEffect(() => (isSignedOut ? awaitSignIn() : undefined), [isSignedOut]);
  const offersSignIn = signInUrl && isSignedOut;
  // The page's address may have changed since this was drawn.
  const refresh = ({ currentTarget }: SyntheticEvent<HTMLAnchorElement>) =>
    currentTarget.setAttribute('href', signInAddress(signInUrl ?? ''));
  const [first, second] = isSmall ? ['button small', 'button small'] : ['button primary', 'button'];
  return (
    <>
      {offersSignIn && (
        <a
          className={first}
          href={signInAddress(signInUrl)}
          onPointerDown={refresh}
          onClick={refresh}
        >
          {texts.common.signIn}
        </a>
      )}
      {onRetry && (
        <button type="button" className={offersSignIn ? second : first} onClick={onRetry}>
          {texts.common.retry}
        </button>
      )}
    </>
  );
}
