import { Injectable } from '@nestjs/common';
import { ERASED, type NameOf, People } from '../../governance/index.js';
import { abbreviate, type Caller, Languages, tenantKey } from '../../platform/index.js';
import { isSensitive, ToolCatalog } from '../../tools/index.js';
import type { CauseType, HistoryEntry, Presentation, Proposal, ProposalCause } from '../../wire.js';
import type { toProposal } from '../approval-views.js';
import type { FoundProposal } from '../store/proposals.repository.js';
import { type Revision, StoriesRepository, type TurnInput } from '../store/stories.repository.js';
import { subjectsOfProposal } from '../store/tables.js';
import { historyOf, howReplaced } from './history.js';
import { StoryIndex } from './story-index.js';
import { nameOfCall } from './tool-name.js';

const MAX_CAUSE_CHARS = 280;

/** By the way in which a trigger's input arrived. */
const CAUSES: Partial<Record<string, CauseType>> = {
  event: 'event',
  webhook: 'webhook',
  schedule: 'schedule',
  'hand-off': 'hand-off',
  request: 'hand-off',
};

/** A proposal as it is stored, and as its reader may see it so far. */
export interface Untold {
  proposal: FoundProposal;
  shown: ReturnType<typeof toProposal> & Pick<Proposal, 'isStale'>;
  /** The reader may use its tools themselves. */
  seesResults: boolean;
}

/** Adds to proposals who asked for them, why, and what has become of them. */
@Injectable()
export class Stories {
  constructor(
    private readonly repository: StoriesRepository,
    private readonly people: People,
    private readonly catalog: ToolCatalog,
    private readonly languages: Languages,
  ) {}

  /** Two statements, however many proposals there are. */
  async tell(caller: Caller, untold: Untold[]): Promise<Proposal[]> {
    if (untold.length === 0) return [];
    const proposals = untold.map(({ proposal }) => proposal);
    const rows = await this.repository.read(proposals, MAX_CAUSE_CHARS + 1);
    const nameOf = await this.people.namesOf(tenantKey(caller.actor), [
      ...[...proposals, ...rows.revisions].flatMap(({ initiatorIds, decisions, decidedBy }) => [
        ...initiatorIds,
        ...decisions.map(({ actorId }) => actorId),
        decidedBy,
      ]),
      ...rows.revisions.map(({ reasonBy }) => reasonBy),
      ...[...rows.events, ...rows.feedback].map(({ actorId }) => actorId),
    ]);
    const index = new StoryIndex(rows);
    return untold.map((each) => this.told(each, caller, index, nameOf));
  }

  private told(untold: Untold, caller: Caller, rows: StoryIndex, nameOf: NameOf): Proposal {
    const { proposal, shown } = untold;
    const { actor, locale } = caller;
    // An overdue proposal is shown as expired before anything has closed it.
    const line = rows
      .lineOf(proposal.id)
      .map((revision) =>
        revision.id === proposal.id && revision.status === 'pending' && shown.status === 'expired'
          ? { ...revision, status: shown.status }
          : revision,
      );
    const place = line.findIndex(({ id }) => id === proposal.id);
    const [own, next] = [line[place], line[place + 1]];
    const edited = line.slice(0, place).findLast((each) => howReplaced(each) === 'edited');
    const isSecret = isSensitive(proposal.classification);
    const reader = {
      id: actor.id,
      locale,
      genericSummaries: Object.values(this.languages.inEach(({ cards }) => cards.change)),
      seesArguments: !isSecret && [shown, ...(shown.steps ?? [])].every((it) => it.arguments),
      seesResults: !isSecret && untold.seesResults,
      subjects: subjectsOfProposal(proposal),
    };
    // The message and the agent's words may repeat the arguments.
    const seesWords = reader.seesArguments && wasThere(actor.id, proposal);
    const [input] = rows.inputsOf(own?.turnId);
    const said = line
      .flatMap(({ id }) => rows.eventsOf(id))
      .find(({ type }) => type === 'proposed');
    const person = (id: string) => ({ id, name: nameOf(id) });
    return {
      ...shown,
      ...this.namesOfTools(untold, own, locale),
      initiators: proposal.initiatorIds.map(person),
      decisions: shown.decisions.map((vote) => ({ ...vote, actorName: nameOf(vote.actorId) })),
      cause: causeOf(proposal, input, seesWords),
      agentReason: seesWords ? (said?.reason ?? null) : null,
      history: historyOf(line, rows, reader).map((entry) => ({
        ...entry,
        actorName: entry.actorId && nameOf(entry.actorId),
      })),
      editedBy: edited?.decidedBy ? person(edited.decidedBy) : null,
      replacedBy:
        own && next && shown.status === 'superseded'
          ? { approvalId: next.id, how: howReplaced(own) }
          : null,
    };
  }

  /** A tool that is gone keeps the name that its card or its call has. A plan and an undo are named by their cards. */
  private namesOfTools(
    { shown }: Untold,
    own: Revision | undefined,
    locale: string,
  ): Pick<Proposal, 'displayName' | 'steps'> {
    const nameOf = (toolId: string, card: Presentation | null, stored = toolId): string => {
      const tool = this.catalog.get(toolId);
      return tool ? nameOfCall(tool, card, locale) : (card?.toolDisplayName ?? stored);
    };
    const { toolId, steps, undoOf, presentation } = shown;
    const onCard = steps || undoOf ? presentation?.toolDisplayName : undefined;
    return {
      displayName: onCard ?? nameOf(toolId, presentation, own?.displayName),
      steps: undoOf
        ? steps
        : steps?.map((step) => ({
            ...step,
            displayName: nameOf(step.toolId, step.presentation, step.displayName),
          })),
    };
  }
}

/** The entry that says how a proposal stopped being pending, and through whom. */
export function endOfWait({ approvalId, history, replacedBy }: Proposal): HistoryEntry | undefined {
  return history.find((entry) =>
    replacedBy
      ? entry.approvalId === replacedBy.approvalId
      : entry.approvalId === approvalId &&
        ['approved', 'rejected', 'expired', 'withdrawn'].includes(entry.type),
  );
}

/** A chat's words are its owner's and a consultation's its asker's. A thread's are for all its readers. */
function wasThere(actorId: string, { ownerId, consultation }: FoundProposal): boolean {
  return (consultation?.askerId ?? ownerId ?? actorId) === actorId;
}

function causeOf(
  { undoOf, origin }: FoundProposal,
  input: TurnInput | undefined,
  seesWords: boolean,
): ProposalCause | null {
  if (undoOf !== null) return { type: 'undo', name: null, text: null };
  if (origin === 'mcp' || origin === 'consultation')
    return { type: origin, name: null, text: null };
  if (input === undefined) return null;
  const { sender, source } = input;
  // A person started the run without a message, so the input is the library's sentence for the model.
  if (sender === 'manual' && source === null) return { type: 'message', name: null, text: null };
  const isShown = seesWords && input.text !== ERASED;
  const text = isShown && input.text ? abbreviate(input.text, MAX_CAUSE_CHARS) : null;
  const type = sender === null ? 'message' : (CAUSES[source ?? ''] ?? 'application');
  // The sender of a hand-off is its kind and the agent's id, as in `hand-off:triage`.
  const name = type === 'hand-off' && sender ? sender.slice(sender.indexOf(':') + 1) : sender;
  return { type, name, text };
}
