// Puts a proposal's history together from its revisions, their calls and what was recorded beside them.
import type { SubjectReference } from '../../governance/index.js';
import { abbreviate } from '../../platform/index.js';
import { FAILED, MAX_PREVIEW_CHARS, NOT_AUTHORIZED, TIMED_OUT } from '../../tools/index.js';
import type { ApprovalStatus, HistoryEntry, HistoryType } from '../../wire.js';
import type { Revision } from '../store/stories.repository.js';
import type { ProposedStep } from '../store/tables.js';
import { differencesBetween } from './edit-differences.js';
import type { StoryIndex } from './story-index.js';

/** An entry whose actor has no name yet. */
export type Happening = Omit<HistoryEntry, 'actorName'>;

export interface Reader {
  id: string;
  locale: string;
  /** They stand on a card that no presenter has written, and say nothing of the call. */
  genericSummaries: string[];
  seesArguments: boolean;
  /** They may use the tool themselves, and so may read what it says. */
  seesResults: boolean;
  /** Those of the revision that they read. An earlier one may have had more. */
  subjects: (SubjectReference | null)[];
}

const ENDS: Partial<Record<ApprovalStatus, HistoryType>> = {
  expired: 'expired',
  withdrawn: 'withdrawn',
  executed: 'executed',
  'execution-failed': 'failed',
  stale: 'stale',
  'execution-unknown': 'unknown',
  resolved: 'resolved',
};

const BEFORE_DECISION: readonly string[] = ['voted', 'escalated'];
const FOR_THE_MODEL = [FAILED, NOT_AUTHORIZED, TIMED_OUT].map(({ result }) => result);

export function howReplaced({ consultation }: Revision): 'edited' | 'left' {
  return consultation?.leftAs === undefined ? 'edited' : 'left';
}

export function historyOf(line: Revision[], rows: StoryIndex, reader: Reader): Happening[] {
  const course = line.flatMap((revision, index) => [
    beginningOf(revision, line[index - 1], reader),
    ...courseOf(revision, rows, reader),
  ]);
  // A vote has its node's time and the rest the database's, so the order comes from the course itself.
  let latest = '';
  for (const happening of course) latest = happening.at = [latest, happening.at].sort()[1] ?? '';
  const later = line.flatMap((revision) => sequelsOf(revision, rows, reader));
  return [...course, ...later].sort((a, b) => Date.parse(a.at) - Date.parse(b.at));
}

function happening(
  type: HistoryType,
  { id }: Revision,
  at: Date | string,
  more: Partial<Happening> = {},
): Happening {
  const time = new Date(at).toISOString();
  return { type, actorId: null, at: time, reason: null, approvalId: id, ...more };
}

/** It was put to someone else, in their own chat. What they said of it stays there. */
function wasPrivate({ origin, mode, ownerId, consultation }: Revision, reader: Reader): boolean {
  if (consultation?.chatId !== undefined) return consultation.askerId !== reader.id;
  return origin === 'chat' && mode === 'inline' && ownerId !== reader.id;
}

function beginningOf(
  revision: Revision,
  previous: Revision | undefined,
  reader: Reader,
): Happening {
  const { createdAt, undoOf, initiatorIds, content } = revision;
  if (previous === undefined)
    return happening('proposed', revision, createdAt, {
      actorId: undoOf === null ? null : (initiatorIds[0] ?? null),
    });
  const type = howReplaced(previous);
  const maySeeBoth = reader.seesArguments && !(previous.ownerId && wasPrivate(previous, reader));
  const maySeeStep = ({ target }: ProposedStep): boolean =>
    [null, reader.id].includes(previous.ownerId) ||
    previous.decidedBy === reader.id ||
    target === null ||
    reader.subjects.some((each) => each?.type === target.type && each.id === target.id);
  const differences =
    type === 'edited' && maySeeBoth && previous.content && content
      ? differencesBetween(previous.content, content, reader, maySeeStep)
      : {};
  return happening(type, revision, createdAt, { actorId: previous.decidedBy, ...differences });
}

function courseOf(revision: Revision, rows: StoryIndex, reader: Reader): Happening[] {
  const recorded = rows
    .eventsOf(revision.id)
    .filter(({ type }) => type !== 'proposed')
    .map(({ type, actorId, reason, occurredAt }) =>
      happening(type, revision, occurredAt, { actorId, reason }),
    );
  const end = endOf(revision, reader);
  return [
    ...recorded.filter(({ type }) => BEFORE_DECISION.includes(type)),
    ...votesOn(revision, reader),
    ...recorded.filter(({ type }) => !BEFORE_DECISION.includes(type)),
    // Some ends are recorded, except by a node of an earlier release.
    ...(end && end.type !== recorded.at(-1)?.type ? [end] : []),
  ];
}

function votesOn(revision: Revision, reader: Reader): Happening[] {
  const { decisions, decidedBy, status } = revision;
  return decisions.map(({ actorId, decision, at }) => {
    if (decision === 'reject') {
      const reason = wasPrivate(revision, reader) ? null : revision.reason || null;
      return happening('rejected', revision, at, { actorId, reason });
    }
    const isDeciding = actorId === decidedBy && status !== 'superseded';
    return happening(isDeciding ? 'approved' : 'voted', revision, at, { actorId });
  });
}

function endOf(revision: Revision, reader: Reader): Happening | undefined {
  const { status, expiresAt, endedAt, createdAt, resultCode, reason, reasonBy } = revision;
  const type = ENDS[status];
  if (type === undefined) return undefined;
  const at = type === 'expired' ? expiresAt : (endedAt ?? createdAt);
  if (type === 'resolved') return happening(type, revision, at, { actorId: reasonBy, reason });
  if (type !== 'failed') return happening(type, revision, at);
  const why = { code: resultCode ?? undefined, reason: failureOf(revision, reader) };
  return happening(type, revision, at, why);
}

/** The application's own words. The library's are meant for the model, and a screen has its own for their codes. */
function failureOf(revision: Revision, reader: Reader): string | null {
  const { failure, resultCode, callerId, ownerId, consultation } = revision;
  if (!failure || FOR_THE_MODEL.includes(failure) || resultCode?.startsWith('assistant-'))
    return null;
  // What a handler says in a chat is for its owner, and an asker learns nothing through an agent's rights.
  const isForCaller = ownerId !== null || (consultation?.askerIds ?? []).includes(reader.id);
  const maySee = reader.seesResults && (callerId === reader.id || !isForCaller);
  return maySee ? abbreviate(failure, MAX_PREVIEW_CHARS) : null;
}

/** What came after its end: feedback on it, and its undo. */
function sequelsOf(revision: Revision, rows: StoryIndex, reader: Reader): Happening[] {
  const feedback = rows
    .feedbackOn(revision.id)
    .filter(({ actorId }) => actorId === reader.id || !wasPrivate(revision, reader));
  const undos = rows.undosOf(revision.id).filter(({ status }) => status === 'executed');
  return [
    ...feedback.map(({ actorId, category, text, givenAt }) =>
      happening('feedback', revision, givenAt, { actorId, reason: text, code: category }),
    ),
    ...undos.map((undo) =>
      happening('undone', undo, undo.endedAt ?? undo.createdAt, {
        actorId: undo.initiatorIds[0] ?? null,
      }),
    ),
  ];
}
