import { isDeepStrictEqual } from 'node:util';
import { Injectable } from '@nestjs/common';
import type { z } from 'zod';
import { Author, isStoredAs, parseFields } from '../../governance/index.js';
import { AssistantError, DASH_CASE_ID, invalidField, Settings } from '../../platform/index.js';
import type {
  AdminAgent,
  AgentState,
  AgentStateView,
  RefusalCode,
  RunSettings,
} from '../../wire.js';
import { AgentResolver } from '../agent-resolver.service.js';
import { type AgentSettings, settingsOf, type StoredSettings } from '../agent.js';
import { LiveConfiguration } from '../configuration/live-configuration.service.js';
import { DEFAULT_RUN } from '../run/run-settings.js';
import { ChangeAgentState, type Move } from '../store/change-agent-state.transition.js';
import { SaveAgent, type SaveOutcome } from '../store/save-agent.transition.js';
import { AgentEntity, stateOf } from '../store/tables.js';
import { AgentChoices } from './agent-choices.service.js';
import {
  agentChangeSchema,
  deletionSchema,
  killSwitchSchema,
  newAgentSchema,
  resetSchema,
  runChangeSchema,
  stateSchema,
} from './agent-input.schema.js';
import { AgentRecords } from './agent-records.service.js';

const CONFLICT = 'assistant-version-conflict';

const DEFAULTS = {
  description: null,
  chatProfile: 'default',
  mcpServerIds: [],
  autonomy: 'propose',
  requiredPolicy: null,
  run: null,
} satisfies Partial<AgentSettings>;

/** An administrator's changes to agents, from the routes and from `AgentConfiguration` alike. */
@Injectable()
export class AgentEditor {
  constructor(
    private readonly records: AgentRecords,
    private readonly saves: SaveAgent,
    private readonly states: ChangeAgentState,
    private readonly choices: AgentChoices,
    private readonly resolver: AgentResolver,
    private readonly configuration: LiveConfiguration,
    private readonly settings: Settings,
  ) {}

  async create(
    author: Author,
    input: unknown,
    whenTaken: RefusalCode = 'assistant-agent-exists',
  ): Promise<AdminAgent> {
    const given = parseFields(newAgentSchema, input);
    const { id, displayName, instructions, toolSelectors, isEnabled = true } = given;
    const run = given.run && changedRun(DEFAULT_RUN, given.run, this.settings.timeZone);
    const definition = settingsOf(
      { ...DEFAULTS, displayName, instructions, toolSelectors },
      { ...given, run },
    );
    // A server that it names may have been saved on another node just now.
    await this.configuration.refresh();
    this.choices.expectAllowed(definition);
    return this.answer(await this.saves.create(author, id, { definition, isEnabled }), whenTaken);
  }

  async save(author: Author, id: string, input: unknown): Promise<AdminAgent> {
    const { expectedVersion, isRepeatable, ...given } = parseFields(agentChangeSchema, input);
    if (expectedVersion === 0 && !(await this.exists(id))) {
      return this.create(author, { ...given, id }, CONFLICT);
    }
    const { row, current } = await this.read(id);
    const code = this.resolver.codeBeneath(row);
    const base = current.run ?? code?.run ?? DEFAULT_RUN;
    const run = given.run && changedRun(base, given.run, this.settings.timeZone);
    const wanted = settingsOf(current, { ...given, run });
    const isEnabled = given.isEnabled ?? row.isEnabled;
    if (isRepeatable && isEnabled === row.isEnabled && isStoredAs(wanted, settingsOf(current)))
      return current;
    expectVersion(row, expectedVersion);
    this.choices.expectAllowed(wanted, current, code);
    const content = { definition: code ? overrideOf(wanted, code) : wanted, isEnabled };
    return this.answer(await this.saves.replace(author, row, 'changed', content));
  }

  /** Drops the override. The agent stays on or off, since the code does not define that. */
  async reset(author: Author, id: string, input: unknown): Promise<AdminAgent> {
    const { expectedVersion, isRepeatable } = parseFields(resetSchema, input);
    const { row, current } = await this.read(id);
    if (isRepeatable && row.source === 'code' && !current.isOverridden) return current;
    expectVersion(row, expectedVersion);
    if (row.source !== 'code') {
      throw invalidField('id', 'not-allowed', 'Only an agent that the code defines can be reset.');
    }
    const content = { definition: null, isEnabled: row.isEnabled };
    return this.answer(await this.saves.replace(author, row, 'reset', content));
  }

  async delete(author: Author, id: string, input: unknown): Promise<void> {
    const { expectedVersion } = parseFields(deletionSchema, input);
    const { source } = await this.records.require(id);
    if (source === 'code') throw new AssistantError('assistant-code-agent-not-deletable');
    const { outcome } = await this.saves.delete(author, id, expectedVersion);
    if (outcome === 'lost-race') {
      await this.records.require(id);
      throw new AssistantError(CONFLICT);
    }
    await this.configuration.refresh();
  }

  async setState(author: Author, id: string, input: unknown): Promise<AgentStateView> {
    const { state, expectedState } = parseFields(stateSchema, input);
    const reached = await this.move(author, id, state, expectedState);
    // A pause would let chats go on, and only `active` or the release may end a stop.
    if (state === 'paused' && reached.state === 'stopped') {
      throw new AssistantError('assistant-agent-stopped');
    }
    return reached;
  }

  async setKillSwitch(author: Author, id: string, input: unknown): Promise<AgentStateView> {
    const { engaged } = parseFields(killSwitchSchema, input);
    return this.move(author, id, engaged ? 'stopped' : 'released');
  }

  private async move(
    author: Author,
    id: string,
    move: Move,
    from?: AgentState,
  ): Promise<AgentStateView> {
    const result = DASH_CASE_ID.test(id)
      ? await this.states.commit(author, id, move, from)
      : undefined;
    const moved = result?.outcome === 'moved' ? result.agent : undefined;
    // This read also brings the node up to date before it answers.
    const latest = await this.records.require(id);
    const reached = stateOf(moved ?? latest);
    if (!moved && from && reached.state !== from)
      throw new AssistantError('assistant-version-conflict');
    return reached;
  }

  private async exists(id: string): Promise<boolean> {
    return (await this.records.list()).some((agent) => agent.id === id);
  }

  private async read(id: string): Promise<{ row: AgentEntity; current: AdminAgent }> {
    const row = await this.records.require(id);
    return { row, current: this.records.requireView(row) };
  }

  private async answer(saved: SaveOutcome, refusal: RefusalCode = CONFLICT): Promise<AdminAgent> {
    if (saved.outcome === 'lost-race') throw new AssistantError(refusal);
    await this.configuration.refresh();
    return this.records.requireView(saved.agent);
  }
}

/** The save is guarded by the same version, so checks against this row still hold when it commits. */
function expectVersion(row: AgentEntity, expectedVersion: number): void {
  if (row.version !== expectedVersion) throw new AssistantError(CONFLICT);
}

/** `base` with the change made. A schedule that names no time zone gets `timeZone`. */
function changedRun(
  base: RunSettings,
  { schedules, ...change }: z.output<typeof runChangeSchema>,
  timeZone: string,
): RunSettings {
  const zoned = schedules?.map((each) => ({ ...each, timeZone: each.timeZone ?? timeZone }));
  return { ...base, ...change, schedules: zoned ?? base.schedules };
}

/**
 * Nothing if the settings are the code's, so that turning an agent off does not freeze its texts.
 * The code's policy is left out, since it applies anyway and a deploy may rename it.
 */
function overrideOf(settings: AgentSettings, code: AgentSettings): StoredSettings | null {
  if (isDeepStrictEqual(settings, settingsOf(code))) return null;
  const requiredPolicy =
    settings.requiredPolicy === code.requiredPolicy ? null : settings.requiredPolicy;
  return { ...settings, requiredPolicy, run: runOverrideOf(settings.run, code.run) };
}

/** Only what differs, so that the rest follows the code through later deploys. */
function runOverrideOf(run: RunSettings | null, code: RunSettings | null): StoredSettings['run'] {
  if (isDeepStrictEqual(run, code)) return undefined;
  if (run === null || code === null) return run;
  const names = Object.keys(run) as (keyof RunSettings)[];
  const changed = names.filter((name) => !isDeepStrictEqual(run[name], code[name]));
  return Object.fromEntries(changed.map((name) => [name, run[name]]));
}
