import type { FieldError } from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { fieldErrorsOf } from '../../ui/field';
import { type AdminTexts, useAdminTexts } from '../texts';

/** The server words a fault in English, as a place such as `limits.timeoutMs` and a clause about it. */
interface Fault {
  place: string;
  reason: FieldError;
  clause: string;
}

/** A refusal has its reasons by field, and only its message names the places within a field. */
export function faultsOf(error: Error | null): Fault[] {
  const clauses = error?.message.split(/[:;] /) ?? [];
  return Object.entries(fieldErrorsOf(error)).flatMap(([field, reasons]) => {
    const reason = (reasons.length === 1 ? reasons[0] : undefined) ?? 'invalid';
    const named = clauses
      .map((clause) => ({ place: clause.replace(/ .*/s, ''), reason, clause }))
      .filter(({ place }) => place.split(/[.[]/)[0] === field);
    return named.length > 0 ? named : [{ place: field, reason, clause: error?.message ?? '' }];
  });
}

/** What the forms call each place. A place that is not here has the label of what it is part of. */
function labelsOf(texts: AdminTexts): Record<string, string | undefined> {
  const { chatSettings, common, consultations, documents, fields, mcp, replay, run } = texts;
  const named = <Name extends string>(labels: Record<Name, string>, path: string, names: Name[]) =>
    Object.fromEntries(names.map((name) => [path + name, labels[name]]));
  return {
    ...fields,
    id: common.id,
    canChat: chatSettings.offered,
    limit: replay.limit,
    limits: consultations.limits,
    descriptionOverride: mcp.override,
    'run.schedules.id': common.id,
    ...named(chatSettings, '', ['suggestions', 'pageActions']),
    ...named(documents, '', ['title', 'link', 'text']),
    ...named(mcp, '', ['url', 'authMode', 'headerName', 'secret']),
    ...named(mcp, '', ['oauthConnections', 'oauthClientId', 'oauthScope']),
    ...named(consultations, '', ['subjectType', 'policy', 'routes', 'allowRequests', 'allowMcp']),
    ...named(consultations, 'limits.', ['maxToolCalls', 'timeoutMs', 'maxAnswerChars']),
    ...named(run, 'run.', ['worksOn', 'perDivision', 'runPolicy', 'viewPolicy', 'accountability']),
    ...named(run, 'run.', ['approvalPolicy', 'approvalPolicyByTool', 'grants', 'handOffTo']),
    ...named(run, 'run.', ['delegateFromInitiator', 'dailyBudget', 'schedules']),
    ...named(run.budgets, 'run.dailyBudget.', ['runs', 'toolCalls', 'tokens']),
    ...named(run, 'run.schedules.', ['cron', 'timeZone', 'subjectSet', 'message', 'whenBusy']),
    // An agent's is changed by its state, so only an MCP tool's can be refused.
    isEnabled: mcp.enabled,
  };
}

/** Words the server's faults as the forms do, in the reader's language. */
export function useFaultWords() {
  const texts = useAdminTexts();
  const { fieldErrors } = useTexts();
  const labels = labelsOf(texts);
  const own = texts.faults;

  function labelOf(place: string): string | undefined {
    const position = /^run\.schedules\[(\d+)]/.exec(place)?.[1];
    const steps = place.replace(/\[\d+]/g, '').split('.');
    const label = steps.map((_, at) => labels[steps.slice(0, at + 1).join('.')]).findLast(Boolean);
    return label && position ? own.inSchedule(label, Number(position) + 1) : label;
  }

  /** Some clauses say more than their reason does. */
  function causeOf({ place, reason, clause }: Fault): string {
    const most = /at most (\d+) characters/.exec(clause)?.[1];
    if (most) return own.tooManyCharacters(Number(most));
    if (clause.includes('encryptionKeys')) return own.noEncryptionKeys;
    if (clause.includes('cannot have subject-agent-rights')) return own.noOwnRights;
    if (clause.includes('that the agent works on')) return own.notWorkedOn;
    if (clause.includes('is used twice')) return own.usedTwice;
    if (/\bthe code\b/.test(clause)) return own.beyondCode;
    if (place.startsWith('limits.') && clause.includes('must be at most')) return own.aboveCeiling;
    return fieldErrors[reason];
  }

  function ofFault(fault: Fault): string {
    const label = labelOf(fault.place);
    return label ? own.ofField(label, causeOf(fault)) : causeOf(fault);
  }

  return {
    ofRefusal: (error: Error | null) => [...new Set(faultsOf(error).map(ofFault))],
    /** Why a saved agent or consultation does not work, which is mostly that a deploy changed something. */
    ofProblem: (problem: string): string => {
      const name = /"(.*)"/.exec(problem)?.[1];
      if (name !== undefined) return own.gone(name);
      const clause = problem.replace(/^Its /, '');
      const isAbsent = /is not in |has no @/.test(clause);
      const place = clause.replace(/ .*/s, '');
      return ofFault({ place, clause, reason: isAbsent ? 'not-found' : 'not-allowed' });
    },
  };
}
