import { codeOf, ErrorNotice, needsOperator, Notice } from '../../ui/error-notice';
import { useAdminTexts } from '../texts';
import { Conflict, type Overwrite } from './conflict';

/** For these the server's own sentence, in English, says more than the code can. */
const EXPLAINED = /^assistant-(validation|mcp-(unreachable|unauthorized|host-blocked))$/;

/** Why a change was refused, with the way on. Renders nothing without an error. */
export function Failure({ error, overwrite }: { error: Error | null; overwrite?: Overwrite }) {
  const texts = useAdminTexts().common;
  const code = codeOf(error);
  if (code === 'assistant-version-conflict' && overwrite) return <Conflict {...overwrite} />;
  if (code === 'assistant-version-conflict')
    return <Notice role="alert">{texts.changedMeanwhile}</Notice>;
  if (code === 'assistant-forbidden' && !needsOperator(error))
    return <Notice role="alert">{texts.forbidden}</Notice>;
  return (
    <>
      <ErrorNotice error={error} />
      {EXPLAINED.test(code ?? '') && error?.message && (
        <p className="field-note" lang="en">
          {error.message}
        </p>
      )}
    </>
  );
}
