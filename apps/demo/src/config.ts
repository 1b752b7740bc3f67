import { randomBytes } from 'node:crypto';
import { existsSync, linkSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Limits, StorageOptions } from 'nest-assistant';
import { embeddedStorage } from 'nest-assistant/embedded';
import { z } from 'zod';
import { readEnvFile } from './env-file.js';

/** Within the working directory. */
export const DATA_DIRECTORY = '.data';
export const EMBEDDED_DATABASE = join(DATA_DIRECTORY, 'postgres');

const environmentSchema = z.object({
  PORT: z.coerce.number().int().min(0).max(65535).default(3000),
  HOST: z.string().default('127.0.0.1'),
  DATABASE_URL: z.string().optional(),
  REDIS_URL: z.string().optional(),
  MODEL: z.string().optional(),
  SAMPLE_DATA: z.enum(['on', 'off']).default('on'),
  JWT_SECRET: z.string().optional(),
  ENCRYPTION_KEY: z.string().optional(),
  WEBHOOK_SECRET: z.string().optional(),
  CLIENT_WEBHOOK_URL: z.url().optional(),
  ASSISTANT_LIMITS: z
    .string()
    .default('{}')
    .transform((text, context) => {
      try {
        return JSON.parse(text) as Partial<Limits>;
      } catch {
        context.addIssue('It is not valid JSON.');
        return z.NEVER;
      }
    }),
});

export class DemoConfig {
  readonly port: number;
  readonly host: string;
  readonly storage: StorageOptions;
  readonly redisUrl?: string;
  /** Without one, the stand-in answers. */
  readonly model?: string;
  /** When the sample history is played. */
  readonly sample: 'live' | 'beforehand' | 'never';
  readonly jwtSecret: string;
  readonly encryptionKey: string;
  readonly webhookSecret: string;
  readonly clientWebhookUrl?: string;
  readonly limits: Partial<Limits>;

  constructor() {
    loadEnvFile();
    const given = Object.entries(process.env).filter(([, value]) => value !== '');
    const parsed = environmentSchema.safeParse(Object.fromEntries(given));
    if (!parsed.success)
      throw new Error(`The environment is wrong:\n${z.prettifyError(parsed.error)}`);
    const env = parsed.data;
    this.port = env.PORT;
    this.host = env.HOST;
    this.redisUrl = env.REDIS_URL;
    this.model = env.MODEL;
    this.sample = sampleTimeFor(env);
    this.clientWebhookUrl = env.CLIENT_WEBHOOK_URL;
    this.limits = env.ASSISTANT_LIMITS;
    this.jwtSecret = env.JWT_SECRET ?? keptSecret('jwt-secret');
    this.encryptionKey = env.ENCRYPTION_KEY ?? keptSecret('encryption-key');
    this.webhookSecret = env.WEBHOOK_SECRET ?? keptSecret('webhook-secret');
    this.storage = env.DATABASE_URL
      ? { url: env.DATABASE_URL, runMigrations: true }
      : embeddedStorage(EMBEDDED_DATABASE);
  }
}

/** A model's calls cost money, and on a shared database a node that has one could take a sample run. */
function sampleTimeFor(env: z.output<typeof environmentSchema>): DemoConfig['sample'] {
  if (env.SAMPLE_DATA === 'off') return 'never';
  if (env.MODEL === undefined) return 'live';
  return env.DATABASE_URL === undefined ? 'beforehand' : 'never';
}

/** Into `process.env`, where the model providers look too. What is already set there wins. */
function loadEnvFile(): void {
  if (existsSync('.env')) Object.assign(process.env, { ...readEnvFile('.env'), ...process.env });
}

/** Made once and kept with the data, so that a restart signs no one out. */
function keptSecret(name: string): string {
  const file = join(DATA_DIRECTORY, name);
  mkdirSync(DATA_DIRECTORY, { recursive: true });
  // Linking is atomic, so a node that starts at the same moment never reads half a file.
  const draft = `${file}.${process.pid}`;
  writeFileSync(draft, randomBytes(32).toString('base64'), { mode: 0o600 });
  try {
    linkSync(draft, file);
  } catch (error) {
    if ((error as NodeJS.ErrnoException).code !== 'EEXIST') throw error;
  } finally {
    rmSync(draft);
  }
  return readFileSync(file, 'utf8');
}
