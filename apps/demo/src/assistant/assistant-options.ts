import { type AssistantOptions, permission } from 'nest-assistant';
import type { DemoConfig } from '../config.js';
import { SERVICE_ACCOUNT } from '../people/people.js';
import { MCP_AUDIENCE } from '../people/tokens.js';
import { OpenProjects } from '../projects/open-projects.set.js';
import { ProjectsController } from '../projects/projects.controller.js';
import { STAND_IN_NOTICE, StandInModel } from '../stand-in/stand-in.model.js';
import { assistant } from './assistant.agent.js';
import { digest } from './digest.agent.js';
import { librarian } from './librarian.agent.js';
import { operator } from './operator.agent.js';
import { planner } from './planner.agent.js';
import { triage } from './triage.agent.js';

const SAMPLE_NOTICE = 'What says “sample” is sample data, and so is the usage that it caused.';

/** Everyone who tries the demo, or puts it under load, signs in as one of the same few people. */
const SHARED_ACCOUNT_LIMITS = {
  maxSocketsPerActor: 10_000,
  maxRequestsPerMinutePerActor: 1_000_000,
};

function noticeFor({ model, sample }: DemoConfig): string | undefined {
  if (model !== undefined) return sample === 'never' ? undefined : SAMPLE_NOTICE;
  return sample === 'never' ? STAND_IN_NOTICE : `${STAND_IN_NOTICE} ${SAMPLE_NOTICE}`;
}

export function assistantOptions(config: DemoConfig): AssistantOptions {
  return {
    storage: config.storage,
    redis: config.redisUrl,
    auth: { jwt: { secret: config.jwtSecret } },
    policies: {
      'app.assistant.access': permission('assistant'),
      'app.assistant.admin': permission('admin'),
    },
    chatProfiles: { default: { model: config.model ?? new StandInModel() } },
    agents: [assistant, triage(config.webhookSecret), digest, operator, planner, librarian],
    serviceAccounts: [{ actorId: SERVICE_ACCOUNT.id, description: SERVICE_ACCOUNT.description }],
    subjectSets: { 'open-projects': OpenProjects },
    knowledge: {
      collections: [{ id: 'help', description: 'The help centre: how this application works.' }],
    },
    routeTools: [{ controller: ProjectsController, except: ['reportIssue'] }],
    consultationsAsData: { routes: ['asker-decides', 'subject-asker-rights'], allowRequests: true },
    defaultApplicationContext:
      'A project-management application. A project has a status, a budget, notes and a client.',
    timeZone: 'Europe/Amsterdam',
    locales: ['en', 'nl'],
    limits: { ...SHARED_ACCOUNT_LIMITS, ...config.limits },
    mcp: { allowLoopback: true, server: { name: 'projects', audience: MCP_AUDIENCE } },
    encryptionKeys: [config.encryptionKey],
    console: {
      path: '/console',
      signInUrl: '/?returnTo={returnTo}',
      homeUrl: '/',
      notice: noticeFor(config),
      suggestions: [
        'Tell me about Apollo',
        'Add a note to Apollo: kick-off is on Monday',
        'What is the budget of Borealis?',
        'Ask Triage about Apollo',
      ],
    },
  };
}
