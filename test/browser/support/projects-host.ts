import { Injectable } from '@nestjs/common';
import { defineAgent, defineTool, Tool } from 'nest-assistant';
import { z } from 'zod';
import { startHost, testAgent, type Host } from '../../support/host.js';

/** Each of these displays the `value` that it is called with. */
const echo = (id, displayName, effect: any = 'read-only') =>
  defineTool({
    id,
    displayName,
    description: displayName,
    input: z.object({ value: z.any() }),
    display: z.any(),
    effect,
    allowAgentGrant: true,
  });
const getProject = echo('projects.get', 'Get a project');
const listProjects = echo('projects.list', 'List projects');
const addProject = echo('projects.add', 'Add a project', 'mutation');

@Injectable()
class ProjectTools {
  readonly added = [];

  @Tool(getProject)
  get({ value }) {
    return value;
  }

  @Tool(listProjects)
  list({ value }) {
    return value;
  }

  @Tool(addProject)
  add({ value }) {
    this.added.push(value);
    return value;
  }
}

const helper = { ...testAgent, tools: ['projects.*'] };
const agents = [
  defineAgent({ ...helper, pageActions: ['navigate', 'fill-form'] }),
  defineAgent({ ...helper, id: 'planner', displayName: 'Planner', suggestions: ['Plan my week'] }),
  defineAgent({
    ...helper,
    id: 'watcher',
    displayName: 'Watcher',
    description: 'Works in the background.',
    run: { worksOn: ['nh-system'], grants: [{ tool: listProjects }] },
  }),
];

/** A reply that makes one call for each value. */
export const display = (tool: 'get' | 'list' | 'add', ...values: unknown[]) => ({
  calls: values.map((value) => ({ tool: `projects.${tool}`, input: { value } })),
});

/** A host for the suite, with tools that have a display, three agents, and the console at `/console`. */
export function useProjectsHost(consoleOptions = {}) {
  const running = {} as Host & { added: unknown[] };
  beforeAll(async () => {
    const host = await startHost({
      providers: [ProjectTools],
      options: { agents, console: { path: '/console', ...consoleOptions } },
    });
    Object.assign(running, host, { added: host.app.get(ProjectTools).added });
  });
  afterEach(() => {
    running.added.length = 0;
    running.model.verify();
  });
  afterAll(() => running.close?.());
  return running;
}
