import { Injectable, Logger } from '@nestjs/common';
import { type InputOf, Tool, type ToolContext, ToolError } from 'nest-assistant';
import { DemoConfig } from '../config.js';
import {
  addNote,
  getBudget,
  getProject,
  listProjects,
  notifyClient,
  searchProjects,
  setStatus,
} from './project.tool-definitions.js';
import { ProjectsRepository } from './projects.repository.js';

const MAX_FOUND = 20;
const MAX_LISTED = 500;

/** No handler checks a role: the assistant has done that for the tool's `subject`. */
@Injectable()
export class ProjectTools {
  private readonly logger = new Logger('Demo');

  constructor(
    private readonly projects: ProjectsRepository,
    private readonly config: DemoConfig,
  ) {}

  /** It has no subject, so it has to filter by the actor itself. */
  @Tool(searchProjects)
  async search({ query }: InputOf<typeof searchProjects>, { actor }: ToolContext): Promise<object> {
    const found = await this.projects.search(actor.id, query, MAX_FOUND);
    return found.map(({ id, name, status }) => ({ id, name, status }));
  }

  @Tool(listProjects)
  async list(_input: InputOf<typeof listProjects>, { actor }: ToolContext): Promise<object> {
    const own = await this.projects.search(actor.id, '', MAX_LISTED);
    const views = await this.projects.withNotes(own);
    return views.map(({ id, name, status, notes }) => ({ id, name, status, notes: notes.length }));
  }

  @Tool(getProject)
  async get({ projectId }: InputOf<typeof getProject>): Promise<object | undefined> {
    const [view] = await this.projects.withNotes(await this.projects.findByIds([projectId]));
    return view;
  }

  /** The tool's `output` strips all but the budget. */
  @Tool(getBudget)
  async getBudget({ projectId }: InputOf<typeof getBudget>): Promise<object | undefined> {
    const [project] = await this.projects.findByIds([projectId]);
    return project;
  }

  @Tool(addNote)
  async addNote(
    { projectId, text }: InputOf<typeof addNote>,
    { actor, tx }: ToolContext<typeof addNote>,
  ): Promise<object> {
    const noteId = await this.projects.addNote({ projectId, text, authorId: actor.id }, tx);
    return { added: true, noteId };
  }

  @Tool(setStatus)
  async setStatus(
    { projectId, status }: InputOf<typeof setStatus>,
    { tx, expectedSubjectVersion }: ToolContext<typeof setStatus>,
  ): Promise<object> {
    const { status: previous } = await this.projects.lock(projectId, tx);
    if (!(await this.projects.setStatus(projectId, status, tx, expectedSubjectVersion)))
      throw new ToolError('assistant-approval-stale', 'The project has changed meanwhile.');
    return { status, previous };
  }

  @Tool(notifyClient)
  async notifyClient(
    message: InputOf<typeof notifyClient>,
    { signal }: ToolContext,
  ): Promise<object> {
    const url = this.config.clientWebhookUrl;
    if (url === undefined) {
      this.logger.warn('A client would be notified now, if CLIENT_WEBHOOK_URL were set.');
      return {
        sent: false,
        reason: 'The demo has no address for clients, so it only logged this.',
      };
    }
    const headers = { 'content-type': 'application/json' };
    const response = await fetch(url, {
      method: 'POST',
      headers,
      body: JSON.stringify(message),
      signal,
    }).catch((error: unknown) => {
      const { code } = ((error as Error).cause ?? {}) as NodeJS.ErrnoException;
      // Unless there never was a connection, the message may have arrived.
      if (code === 'ECONNREFUSED' || code === 'ENOTFOUND') throw error;
      throw new ToolError('ai-tool-outcome-unknown', 'The client did not answer.');
    });
    await response.body?.cancel();
    if (!response.ok)
      throw new ToolError('ai-tool-failed', `The client answered with status ${response.status}.`);
    return { sent: true };
  }
}
