import { Inject, Injectable } from '@nestjs/common';
import { z } from 'zod';
import { StartupProblems } from '../startup-problems.js';
import { OptionReader } from './option-reader.service.js';
import { localesSchema, timeZoneSchema } from './option-schemas.js';

const SECOND = 1000;
const MINUTE = 60 * SECOND;
const DAY = 24 * 60 * MINUTE;

/** The most that a timer, and an integer column, can hold. */
const INT32_MAX = 2 ** 31 - 1;

const positive = z.int().min(1).max(INT32_MAX);
const count = z.int().min(0).max(INT32_MAX);
const tokens = z.int().min(0);

const limitsSchema = z.strictObject({
  maxMessageChars: positive.default(8000),
  maxFileBytes: positive.default(20 * 1024 * 1024),
  maxAnswerChars: positive.default(200_000),
  maxToolCallsPerTurn: count.default(8),
  maxToolsPerAgent: count.default(64),
  maxHistoryMessages: positive.default(40),
  maxConcurrentTurnsPerActor: positive.default(10),
  maxSocketsPerActor: positive.default(50),
  maxRequestsPerMinutePerActor: positive.default(1200),
  maxRunAttempts: positive.default(4),
  maxRunChainDepth: positive.default(10),
  maxRunChainRepeats: positive.default(200),
  turnTimeoutMs: positive.default(120 * SECOND),
  toolTimeoutMs: positive.default(60 * SECOND),
  approvalLifetimeMs: z
    .int()
    .min(1)
    .max(3650 * DAY)
    .default(15 * MINUTE),
  leaseDurationMs: positive.default(5 * MINUTE),
  shutdownGraceMs: count.default(10 * SECOND),
  maintenanceIntervalMs: positive.default(MINUTE),
  dailyToolCallBudgetPerActor: count.nullable().default(200),
  dailyModelCallBudgetPerActor: count.nullable().default(null),
  dailyTokenBudgetPerActor: tokens.nullable().default(10_000_000),
  dailyCostBudgetPerActor: z.number().min(0).nullable().default(null),
  dailyTokenBudgetPerAgent: tokens.nullable().default(50_000_000),
  maxConsultationDepth: count.max(3).default(1),
  maxConsultationsPerActorPerDay: count.default(50),
  maxOpenConsultationProposalsPerAsker: count.default(5),
  maxRejectionsInContext: count.default(5),
  rejectionContextWindowMs: z
    .int()
    .min(1)
    .default(30 * DAY),
});

export type Limits = z.output<typeof limitsSchema>;

export interface PathOptions {
  /** The host's global prefix goes before it. Unless given it is `/assistant`, and without a prefix `/api/assistant`. */
  basePath?: string;
  /** `/hub/assistant` unless given. */
  hubPath?: string;
}

export const HOST_PATHS = Symbol('nest-assistant paths');

const pathSchema = z.string().regex(/^(\/[\w.~-]+)+$/, 'must be a plain path, such as /assistant');

/** The options that every feature shares, with their defaults filled in. */
@Injectable()
export class Settings {
  readonly enabled: boolean;
  /** As the host gave it. `PublicAddress` has the one in effect. */
  readonly basePath?: string;
  readonly hubPath: string;
  readonly timeZone: string;
  readonly locales: readonly string[];
  readonly limits: Limits;

  constructor(
    @Inject(HOST_PATHS) paths: PathOptions,
    options: OptionReader,
    problems: StartupProblems,
  ) {
    this.enabled = options.read('enabled', z.boolean().optional()) ?? true;
    for (const name of Object.keys(paths).filter((key) => !['basePath', 'hubPath'].includes(key))) {
      problems.add(
        name,
        'is not an option of forRootAsync; did you mean its factory to return it?',
      );
    }
    this.basePath = problems.parse('basePath', pathSchema.optional(), paths.basePath);
    this.hubPath = problems.parse('hubPath', pathSchema, paths.hubPath) ?? '/';
    this.timeZone = options.read('timeZone', timeZoneSchema.optional()) ?? 'UTC';
    this.locales = options.read('locales', localesSchema.optional()) ?? ['en'];
    this.limits = options.read('limits', limitsSchema.optional()) ?? limitsSchema.parse({});
  }
}
