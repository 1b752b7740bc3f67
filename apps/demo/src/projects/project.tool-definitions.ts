import { defineTool, type SubjectReference } from 'nest-assistant';
import { z } from 'zod';
import { PROJECT_STATUSES } from './project.entity.js';

const projectId = z.string().describe("The project's id, as a search gives it.");
const text = z.string().min(1).max(2000);

export const projectOf = (input: { projectId: string }): SubjectReference => ({
  type: 'project',
  id: input.projectId,
});

export const searchProjects = defineTool({
  id: 'projects.search',
  displayName: { en: 'Search projects', nl: 'Projecten zoeken' },
  description: 'Find projects by a part of their name. An empty query lists them.',
  input: z.object({ query: z.string().max(200) }),
  effect: 'read-only',
  exposure: ['agent', 'mcp'],
});

export const listProjects = defineTool({
  id: 'projects.list',
  displayName: { en: 'List your projects', nl: 'Je projecten tonen' },
  description: 'Show the person a table of their projects. They see it, so do not repeat it.',
  input: z.object({}),
  display: z.array(z.object({ name: z.string(), status: z.string(), notes: z.number() })),
  effect: 'read-only',
});

export const getProject = defineTool({
  id: 'projects.get',
  displayName: { en: 'Read a project', nl: 'Project lezen' },
  description: 'Get the status and notes of a project.',
  input: z.object({ projectId }),
  display: z.object({
    name: z.string(),
    status: z.string(),
    notes: z.array(z.object({ text: z.string() })),
  }),
  effect: 'read-only',
  exposure: ['agent', 'mcp'],
  subject: projectOf,
  allowAgentGrant: true,
});

export const getBudget = defineTool({
  id: 'projects.get-budget',
  displayName: { en: 'Read the budget', nl: 'Budget lezen' },
  description: 'Get the budget of a project, in euros.',
  input: z.object({ projectId }),
  output: z.object({ budget: z.number() }),
  effect: 'read-only',
  classification: 'confidential',
  subject: projectOf,
});

export const addNote = defineTool({
  id: 'projects.add-note',
  displayName: { en: 'Add a note', nl: 'Notitie toevoegen' },
  description: 'Add a note to a project.',
  input: z.object({ projectId, text }),
  effect: 'mutation',
  execution: 'transactional',
  exposure: ['agent', 'mcp'],
  subject: projectOf,
  allowAgentGrant: true,
});

export const setStatus = defineTool({
  id: 'projects.set-status',
  displayName: { en: 'Change the status', nl: 'Status wijzigen' },
  description: 'Change the status of a project.',
  input: z.object({ projectId, status: z.enum(PROJECT_STATUSES) }),
  effect: 'mutation',
  execution: 'transactional',
  subject: projectOf,
  allowAgentGrant: true,
});

export const notifyClient = defineTool({
  id: 'projects.notify-client',
  displayName: { en: 'Notify the client', nl: 'Klant berichten' },
  description: "Send a message to a project's client. It cannot be taken back.",
  input: z.object({ projectId, text }),
  effect: 'mutation',
  execution: 'at-most-once',
  subject: projectOf,
});
