import type { WhenBusy } from '../../core/wire.js';

/** Who answers for an agent's runs. */
export type Accountability =
  | { kind: 'agent' }
  | { kind: 'responsible-person' }
  | { kind: 'service-account'; actorId: string };

/** Per tenant and UTC day. What is left out has no limit. */
export interface DailyBudget {
  runs?: number;
  toolCalls?: number;
  tokens?: number;
}

export interface ScheduleSettings {
  id: string;
  cron: string;
  timeZone: string;
  /** The name of one of `subjectSets`, or `null` for the application. */
  subjectSet: string | null;
  message: string;
  whenBusy: WhenBusy;
}

/** How an agent works in the background, as data. It is recorded, so it is a stored format. */
export interface RunSettings {
  /** Subject types, `*` for every object, and `nh-system` for the application. */
  worksOn: string[];
  /** The application is a subject per division, and not one as a whole. */
  perDivision: boolean;
  runPolicy: string | null;
  viewPolicy: string | null;
  accountability: Accountability;
  delegateFromInitiator: boolean;
  grants: { toolId: string; triggerOnly: boolean }[];
  /** Ids of approval policies. */
  approvalPolicy: string | null;
  approvalPolicyByTool: Record<string, string>;
  handOffTo: string[];
  dailyBudget: DailyBudget;
  /** Those that an administrator has made. The code's are among its triggers. */
  schedules: ScheduleSettings[];
}
