import { Injectable } from '@nestjs/common';
import { type Agent, worksOn } from '../agents/index.js';
import { ProposalsRepository } from '../approvals/index.js';
import { type ConversationEntity, Mandates, type Membership } from '../conversations/index.js';
import { type ResolvedSubject, Subjects } from '../governance/index.js';
import { type Actor, Database, type Read, Languages, Settings } from '../platform/index.js';
import type { Mandate, ThreadFacts } from '../tools/index.js';
import { type EarlierRun, memoryBlocks, threadBlocks } from './prompt/blocks.js';
import type { Briefing, ContextContributor, Contribution } from './prompt/context.js';
import { screenBlocks } from './prompt/screen.js';
import { Situation } from './prompt/situation.service.js';
import { groupsBlock } from './search/search-tool.js';
import { TurnsRepository } from './store/turns.repository.js';
import { TurnFailure } from './turn.js';

interface ThreadTask {
  facts: ThreadFacts;
  /** How many hand-offs led to it. */
  depth: number;
  /** The person whose rights come first, if there is one. */
  initiatorOn(about: ResolvedSubject): Promise<Actor | undefined>;
}

/** Gathers what an agent may do and has to know, each time that a turn starts or is resumed. */
@Injectable()
export class Briefings {
  private readonly contributors: ContextContributor[] = [];

  constructor(
    private readonly database: Database,
    private readonly mandates: Mandates,
    private readonly subjects: Subjects,
    private readonly turns: TurnsRepository,
    private readonly proposals: ProposalsRepository,
    private readonly settings: Settings,
    situation: Situation,
    languages: Languages,
  ) {
    this.register(async ({ turn, channel, screen, frozen }) => {
      if (frozen) return {};
      const context = { ...turn, locale: languages.localeForHost({ ...turn, channel }) };
      return {
        blocks: [await situation.block(context, screen?.timeZone), ...screenBlocks(screen)],
      };
    });
    // A tool that was granted during a pause waits for the next turn. One that was taken away goes at once.
    this.register(({ mandate, frozen }) => ({
      tools: mandate.offered.filter(({ id }) => frozen?.toolIds.includes(id) ?? true),
    }));
    this.register(({ searchable, frozen }) =>
      searchable && !frozen ? { standing: [groupsBlock(searchable)] } : {},
    );
  }

  /** Adds a contributor to every turn but a replay, which is given what was recorded. */
  register(contributor: ContextContributor): void {
    this.contributors.push(contributor);
  }

  /** `memories` are the person's, and absent where the agent has no memory or they have turned it off. */
  async forChat(
    agent: Agent,
    actor: Actor,
    { hasFiles, memories }: { hasFiles: boolean; memories?: string[] },
  ): Promise<Briefing> {
    const remembers = memories !== undefined;
    const mandate = await this.mandates.forChat(agent, actor, { hasFiles, remembers });
    return remembers
      ? this.briefingOf(mandate, { blocks: memoryBlocks(memories) })
      : { mandate, contributors: this.contributors };
  }

  async forConsultation(
    agent: Agent,
    asker: Actor,
    membership: Membership,
    known: Contribution,
  ): Promise<Briefing> {
    return this.briefingOf(await this.mandates.forConsultation(agent, asker, membership), known);
  }

  readEarlierRuns(threadId: string): Read<EarlierRun[]> {
    return this.turns.readEarlierRuns(threadId);
  }

  async forThread(agent: Agent, thread: ConversationEntity, task: ThreadTask): Promise<Briefing> {
    const { id, tenantId, memory, hasFiles } = thread;
    const { subject: reference, initiatorIds, isUnattended } = task.facts;
    if (!worksOn(agent.run, reference)) throw new TurnFailure('assistant-agent-does-not-work-on');
    const { maxRejectionsInContext, rejectionContextWindowMs: windowMs } = this.settings.limits;
    const rejections = this.proposals.readRejections(id, maxRejectionsInContext, windowMs);
    const [subject, notes] = await Promise.all([
      this.subjects.load(reference, tenantId || undefined),
      this.database.read({ runs: this.readEarlierRuns(id), rejections }),
    ]);
    if (subject === undefined) throw new TurnFailure('assistant-subject-not-found');

    const about = { type: reference.type, subject };
    const mandate = await this.mandates.forThread(agent, {
      tenantId,
      about,
      isUnattended,
      initiator: await task.initiatorOn(about),
      mayAsk: initiatorIds.length > 0,
      depth: task.depth,
      hasFiles,
    });
    if (mandate.accountableOwnerId === undefined)
      throw new TurnFailure('assistant-actor-unavailable');
    return this.briefingOf(mandate, threadBlocks({ about, memory, ...notes }));
  }

  /** The blocks that are about this conversation come last. */
  private briefingOf(mandate: Mandate, own: Contribution): Briefing {
    return { mandate, contributors: [...this.contributors, () => own] };
  }
}
