import { setImmediate } from 'node:timers/promises';
import { z } from 'zod';
import {
  agentChangeSchema,
  AgentChoices,
  AgentRecords,
  Agents,
  DEFAULT_RUN,
  MAX_CRON_CHARS,
  MAX_SCHEDULES,
  settingsOf,
} from '../../agents/index.js';
import {
  AdminController,
  nameField,
  parseFields,
  ServesRecords,
  textField,
} from '../../governance/index.js';
import { CurrentCaller, Endpoint, PathParam, UncheckedBody } from '../../http/index.js';
import {
  AssistantError,
  type Caller,
  Clock,
  cronFault,
  nextOccurrence,
  timesPerDay,
  timeZoneSchema,
} from '../../platform/index.js';
import {
  type RunTool,
  runToolSchema,
  type RunToolsDraft,
  type SchedulePreview,
  type SchedulesDraft,
  type SchedulesPreview,
  schedulesPreviewSchema,
  type ScheduleTiming,
} from '../../wire.js';
import { TriggerRegistry } from '../triggers/trigger-registry.service.js';
import { RunTools } from './run-tools.service.js';

const TIMES_SHOWN = 3;

const toolsDraftSchema = agentChangeSchema.pick({
  toolSelectors: true,
  mcpServerIds: true,
  autonomy: true,
  run: true,
});

const timingSchema = z.object(
  { cron: textField(MAX_CRON_CHARS), timeZone: nameField.pipe(timeZoneSchema) },
  'must be an object',
);

const schedulesDraftSchema = z.object({
  schedules: z.array(timingSchema, `must be a list of at most ${MAX_SCHEDULES}`).max(MAX_SCHEDULES),
});

/**
 * What unsaved settings would come to. Nothing is changed, so a tenant's administrator may ask too,
 * and is answered with the rights that a service account has in that tenant.
 */
@AdminController('Agent administration', 'agents')
@ServesRecords()
export class RunPreviewsController {
  constructor(
    private readonly records: AgentRecords,
    private readonly agents: Agents,
    private readonly choices: AgentChoices,
    private readonly tools: RunTools,
    private readonly triggers: TriggerRegistry,
    private readonly clock: Clock,
  ) {}

  @Endpoint('POST :id/run-tools', {
    id: 'previewRunTools',
    summary: 'Which of its tools a run would get with these changes, and why.',
    answers: { 200: z.array(runToolSchema) },
  })
  async runTools(
    @CurrentCaller() caller: Caller,
    @PathParam('id') id: string,
    @UncheckedBody<RunToolsDraft>(toolsDraftSchema) body: Record<string, unknown>,
  ): Promise<RunTool[]> {
    const draft = parseFields(toolsDraftSchema, body);
    const current = this.records.requireView(await this.records.require(id));
    const agent = this.agents.get(id);
    if (agent === undefined) throw new AssistantError('assistant-agent-not-found');
    const base = current.run ?? current.code?.run ?? DEFAULT_RUN;
    const run = { ...base, ...draft.run, schedules: base.schedules };
    const wanted = settingsOf(current, { ...draft, run });
    // Otherwise a draft could name anyone as its account, and show what they may do.
    this.choices.expectAllowed(wanted, current, current.code ?? undefined);
    return this.tools.of({ ...agent, ...wanted }, caller);
  }

  @Endpoint('POST :id/schedule-times', {
    id: 'previewSchedules',
    summary: 'When and how often these schedules would fire.',
    answers: { 200: schedulesPreviewSchema },
  })
  async scheduleTimes(
    @PathParam('id') id: string,
    @UncheckedBody<SchedulesDraft>(schedulesDraftSchema) body: Record<string, unknown>,
  ): Promise<SchedulesPreview> {
    const { schedules } = parseFields(schedulesDraftSchema, body);
    await this.records.require(id);
    const inCode = this.triggers.schedules.filter(({ agentId }) => agentId === id);
    const previews: SchedulePreview[] = [];
    for (const timing of schedules) {
      previews.push(previewOf(timing, this.clock.now()));
      // Finding the times of a rare schedule can take a tenth of a second, so other requests get their turn.
      await setImmediate();
    }
    return {
      schedules: previews,
      codeRunsPerDay: inCode.reduce((sum, { cron }) => sum + timesPerDay(cron), 0),
    };
  }
}

function previewOf({ cron, timeZone }: ScheduleTiming, now: Date): SchedulePreview {
  const fault = cronFault(cron);
  if (fault) return { cron, timeZone, fault, nextTimes: [], runsPerDay: 0 };
  const times: Date[] = [];
  while (times.length < TIMES_SHOWN)
    times.push(nextOccurrence(cron, timeZone, times.at(-1) ?? now));
  const nextTimes = times.map((time) => time.toISOString());
  return { cron, timeZone, fault: null, nextTimes, runsPerDay: timesPerDay(cron) };
}
