import { escapeMarkdown } from 'nest-assistant';
import type { ProjectView } from '../projects/projects.repository.js';
import { type Intent, intentOf, isAboutAll, requestIn } from './intents.js';

export interface Call {
  call: string;
  input: object;
}

export type Move = { say: string } | Call | { calls: Call[] };

export type ToolResult = (
  { success: true; data: unknown } | { success: false; code: string; message: string }
) & {
  editedArguments?: object;
};

export type Listed = Pick<ProjectView, 'id' | 'name' | 'status'>;

const MAX_CHOICES = 6;

const NO_SEARCH =
  'I cannot search projects, so ask the project assistant. To see an agent work on its own, report an issue on a project’s page.';

const ONE_AT_A_TIME =
  'I change one project at a time. Start a new chat with **Planner** and ask it the same: it changes them all with one approval.';

const EXAMPLES = `I follow a few fixed rules, so ask in one of these ways:

- Tell me about Apollo
- List my projects
- What is the budget of Apollo?
- Add a note to Apollo: kick-off is on Monday
- Put Apollo on hold
- Ask Triage about Apollo
- Tell the client of Apollo: we are on schedule`;

/** It lists the projects, asks which one if need be, makes one call on it, and reports. */
export function nextMove(
  messages: string[],
  [listing, ...results]: ToolResult[],
  idOnScreen?: string,
): Move {
  if (listing === undefined) return { call: 'projects.search', input: { query: '' } };
  if (!listing.success)
    return { say: listing.code === 'ai-tool-not-authorized' ? NO_SEARCH : explain(listing) };

  const projects = listing.data as Listed[];
  const message = messages.at(-1) ?? '';
  const intent = intentOf(message);
  if (intent.kind !== 'describe' && isAboutAll(message)) return { say: ONE_AT_A_TIME };
  const onScreen = projects.find(({ id }) => id === idOnScreen);
  let project = namedIn(messages, intent, projects, onScreen);
  if (project === undefined && intent.kind !== 'describe' && projects.length > 1) {
    const choices = [...new Set(projects.map(({ name }) => name))].slice(0, MAX_CHOICES);
    const answer = results.shift();
    if (answer === undefined)
      return { call: 'assistant.ask', input: { question: 'Which project?', choices } };
    project = projects.find(
      ({ name }) => answer.success && name === (answer.data as { choice: string }).choice,
    );
  }
  if (project === undefined) return { say: overview(projects) };
  const [outcome] = results;
  if (/\btriage\b/i.test(requestIn(message))) return consult(message, project, outcome);
  if (outcome === undefined) return callFor(intent, project);
  return { say: outcome.success ? report(intent, project, outcome) : explain(outcome) };
}

function consult(question: string, { id }: Listed, result: ToolResult | undefined): Move {
  if (result === undefined)
    return { call: 'assistant.consult.triage.project', input: { subjectId: id, question } };
  if (!result.success) return { say: explain(result) };
  const { answer, decision, outcome } = result.data as {
    answer: string;
    decision?: string;
    outcome?: ToolResult;
  };
  const quoted = `Triage says:\n\n${answer.replace(/^/gm, '> ')}`;
  if (decision === 'subject')
    return { say: `${quoted}\n\nThe project's approvers will decide on that.` };
  if (outcome === undefined) return { say: quoted };
  return {
    say: outcome.success ? 'You approved what Triage proposed, and it is done.' : explain(outcome),
  };
}

/** In the last message or, where that says "it" or asks for an action, in an earlier one or on the screen. */
function namedIn(
  messages: string[],
  intent: Intent,
  projects: Listed[],
  onScreen: Listed | undefined,
): Listed | undefined {
  const refersBack =
    intent.kind !== 'describe' || /\b(it|its|this|het|dit)\b/i.test(messages.at(-1) ?? '');
  const named = (refersBack ? messages : messages.slice(-1))
    .map((text) => requestIn(text).toLowerCase())
    .map((request) =>
      projects.find(({ name }) => request.includes(name.toLowerCase().replace(/ \(sample\)$/, ''))),
    )
    .findLast(Boolean);
  return named ?? (refersBack ? onScreen : undefined);
}

export function callFor(intent: Intent, { id: projectId, name }: Listed): Move {
  switch (intent.kind) {
    case 'describe':
      return { call: 'projects.get', input: { projectId } };
    case 'budget':
      return { call: 'projects.get-budget', input: { projectId } };
    case 'status':
      return { call: 'projects.set-status', input: { projectId, status: intent.status } };
    case 'note':
    case 'notify': {
      const isNote = intent.kind === 'note';
      const example = `${isNote ? 'Add a note to' : 'Tell the client of'} ${escapeMarkdown(name)}: we start on Monday`;
      if (!intent.text)
        return { say: `What should it say? Put the text after a colon, as in “${example}”.` };
      return {
        call: isNote ? 'projects.add-note' : 'projects.notify-client',
        input: { projectId, text: intent.text },
      };
    }
  }
}

export function report(
  intent: Intent,
  project: Listed,
  { data, editedArguments }: ToolResult & { success: true },
): string {
  const name = `**${escapeMarkdown(project.name)}**`;
  if ((data as { status?: string }).status === 'awaiting-approval')
    return `I proposed that for ${name}. It waits for approval.`;
  const edited = editedArguments ? ', with your changes' : '';
  switch (intent.kind) {
    case 'describe': {
      const { status, notes } = data as ProjectView;
      const list = notes.map(({ text }) => `- ${escapeMarkdown(text)}`).join('\n');
      return `${name} is ${status.replace('-', ' ')}. ${list ? `Its notes:\n\n${list}` : 'It has no notes yet.'}`;
    }
    case 'budget':
      return `The budget of ${name} is €${(data as { budget: number }).budget.toLocaleString('en')}.`;
    case 'status':
      return `${name} is now ${(data as Listed).status.replace('-', ' ')}.`;
    case 'note':
      return `I added the note to ${name}${edited}.`;
    case 'notify':
      return (
        (data as { reason?: string }).reason ??
        `I sent the message to the client of ${name}${edited}.`
      );
  }
}

export function explain({ code, message }: ToolResult & { success: false }): string {
  if (code === 'assistant-approval-rejected') return 'Understood. I changed nothing.';
  if (code === 'assistant-proposal-already-open') return 'That is already waiting for approval.';
  if (code === 'ai-tool-not-authorized')
    return 'Your role on this project does not allow that, so I cannot do it either.';
  return `That did not work out. ${escapeMarkdown(message)}`;
}

function overview(projects: Listed[]): string {
  if (projects.length === 0)
    return 'You have no role on any project, so there is nothing that I can read for you.';
  return `These are your projects.\n\n${tableOf(projects)}\n\n${EXAMPLES}`;
}

export function tableOf(projects: Listed[]): string {
  const rows = projects.map(
    ({ name, status }) => `| ${escapeMarkdown(name)} | ${status.replace('-', ' ')} |`,
  );
  return `| Project | Status |\n| --- | --- |\n${rows.join('\n')}`;
}
