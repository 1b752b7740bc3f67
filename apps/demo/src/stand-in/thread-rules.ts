import { escapeMarkdown, type SubjectReference } from 'nest-assistant';
import type { ProjectView } from '../projects/projects.repository.js';
import { type Intent, intentOf } from './intents.js';
import { callFor, explain, type Move, report, type ToolResult } from './rules.js';

const MAX_NOTE_CHARS = 2000;
const NEWS = /^(An issue was reported|A build failed): .*/m;

/** Nothing outside a thread, which is where the instructions name a subject. */
export function nextMoveInThread(
  instructions: string,
  message: string,
  results: ToolResult[],
): Move | undefined {
  const json = /<subject>[^{]*(\{.*\})/.exec(instructions)?.[1];
  if (json === undefined) return undefined;
  const subject = JSON.parse(json) as SubjectReference;
  const isConsulted = instructions.includes('Another agent consults you');
  return subject.type === 'project'
    ? triage(subject.id, message, results, isConsulted)
    : digest(instructions, results);
}

function triage(
  projectId: string,
  message: string,
  [reading, ...later]: ToolResult[],
  isConsulted: boolean,
): Move {
  if (reading === undefined) return { call: 'projects.get', input: { projectId } };
  if (!reading.success) return { say: explain(reading) };
  const project = reading.data as ProjectView;
  const news = NEWS.exec(message);
  if (news && !isConsulted && later.shift() === undefined)
    return { call: 'assistant.memory.update', input: { memory: memoryOf(project, news[0]) } };
  const [outcome] = later;
  const intent = intentIn(message, project);
  if (intent.kind === 'describe')
    return isConsulted ? advise(project, outcome) : { say: report(intent, project, reading) };
  if (outcome === undefined) return callFor(intent, project);
  return { say: outcome.success ? report(intent, project, outcome) : explain(outcome) };
}

function memoryOf({ name, status }: ProjectView, news: string): string {
  return `${name} was ${status.replace('-', ' ')} at my last run.\n${news.slice(0, MAX_NOTE_CHARS)}`;
}

/** It always has a note to suggest, so that a newcomer sees what becomes of a consulted agent's proposal. */
function advise(project: ProjectView, outcome: ToolResult | undefined): Move {
  const state = `${project.name} is ${project.status.replace('-', ' ')}`;
  if (outcome === undefined)
    return callFor({ kind: 'note', text: `Checked by Triage: ${state}.` }, project);
  return {
    say: `${escapeMarkdown(state)}, and nothing blocks it.${outcome.success ? ' I propose to note that.' : ''}`,
  };
}

function intentIn(message: string, { status }: ProjectView): Intent {
  const news = NEWS.exec(message);
  if (news === null) return intentOf(message.replace(/^<.*>$/gm, '').trim());
  return news[1] === 'An issue was reported' && status !== 'on-hold'
    ? { kind: 'status', status: status === 'done' ? 'active' : 'on-hold' }
    : { kind: 'note', text: news[0].slice(0, MAX_NOTE_CHARS) };
}

function digest(instructions: string, results: ToolResult[]): Move {
  const ids = /open projects have the ids ([\w, -]+)/.exec(instructions)?.[1]?.split(', ') ?? [];
  const projectId = ids[results.length];
  if (projectId !== undefined) return { call: 'projects.get', input: { projectId } };
  const lines = results
    .flatMap((result) => (result.success ? [result.data as ProjectView] : []))
    .map(({ name, status }) => `- ${escapeMarkdown(name)} is ${status.replace('-', ' ')}.`);
  return { say: lines.join('\n') || 'No project is open.' };
}
