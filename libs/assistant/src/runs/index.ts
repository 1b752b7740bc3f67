// Background work: triggers, schedules, each thread's line of runs, and the worker.
export { SubjectWork } from './overview/subject-work.service.js';
export { entryBy, withFiles, personBehind, type RunInput } from './run-input.js';
export { RunIntake } from './run-intake.service.js';
export { RunWorker } from './run-worker.service.js';
export { RunsModule } from './runs.module.js';
export { RunsRepository } from './store/runs.repository.js';
export { Threads } from './threads.service.js';
export { AgentRuns } from './triggers/agent-runs.service.js';
export {
  type ApplicationEvent,
  defineEvent,
  type EventType,
  onEvent,
  onSchedule,
  onWebhook,
  type ScheduleOptions,
  type TriggerOptions,
} from './triggers/define.js';
export { TriggerRegistry } from './triggers/trigger-registry.service.js';
