import { codeOf, ErrorNotice, needsOperator, Notice } from '../../ui/error-notice';
import { useAdminTexts } from '../texts';
import { Conflict, type Overwrite } from './conflict';
import { useFaultWords } from './faults';

/** What a remote server did, such as its HTTP status, is known only from the English sentence. */
const EXPLAINED = /^assistant-mcp-(unreachable|unauthorized|host-blocked)$/;

/** Why a change was refused, with the way on. Renders nothing without an error. */
export function Failure({ error, overwrite }: { error: Error | null; overwrite?: Overwrite }) {
  const texts = useAdminTexts().common;
  const faults = useFaultWords().ofRefusal(error);
  const code = codeOf(error);
  if (code === 'assistant-version-conflict' && overwrite) return <Conflict {...overwrite} />;
  if (code === 'assistant-version-conflict')
    return <Notice role="alert">{texts.changedMeanwhile}</Notice>;
  if (code === 'assistant-forbidden' && !needsOperator(error))
    return <Notice role="alert">{texts.forbidden}</Notice>;
  return (
    <>
      <ErrorNotice error={error} />
      {faults.map((fault) => (
        <p key={fault} className="field-note invalid">
          {fault}
        </p>
      ))}
      {EXPLAINED.test(code ?? '') && error?.message && (
        <p className="field-note" lang="en">
          {error.message}
        </p>
      )}
    </>
  );
}

/** Why something that is saved does not work. Renders nothing without a problem. */
export function Problem({ problem }: { problem: string | undefined }) {
  const { ofProblem } = useFaultWords();
  return problem ? <Notice>{ofProblem(problem)}</Notice> : null;
}
