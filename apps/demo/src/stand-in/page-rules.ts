import { escapeMarkdown } from 'nest-assistant';
import { explain, type Listed, type Move, type ToolResult } from './rules.js';

const OPEN = /^\s*(?:open|go to|take me to|ga naar)\s+(?:the\s+)?(?:project\s+)?(.+?)[.!]?\s*$/i;
const FILL = /^\s*(?:fill|vul)\b[^:]*:\s*(.+)/is;
const LIST = /^\s*(?:list|show|toon)\s+(?:me\s+)?(?:my|mijn)\s+project(?:s|en)\b/i;

/** What is for the person's screen. `offered` are the names of the tools, among them the page's actions. */
export function nextMoveOnPage(
  message: string,
  results: ToolResult[],
  offered: string[],
): Move | undefined {
  const issue = FILL.exec(message)?.[1];
  const name = OPEN.exec(message)?.[1];
  if (issue && offered.includes('page_fill-form')) return fill(issue.trim(), results);
  if (name && offered.includes('page_navigate')) return open(name, results);
  if (LIST.test(message) && offered.includes('projects_list')) return list(results);
  return undefined;
}

function fill(issue: string, [filled]: ToolResult[]): Move {
  if (filled === undefined) return { call: 'page_fill-form', input: { fields: { issue } } };
  return {
    say: filled.success ? 'I filled in the form. Check it, and send it yourself.' : explain(filled),
  };
}

function open(name: string, [found, opened]: ToolResult[]): Move {
  if (found === undefined) return { call: 'projects.search', input: { query: name } };
  if (!found.success) return { say: explain(found) };
  const [project] = found.data as Listed[];
  if (project === undefined) return { say: `I found no project “${escapeMarkdown(name)}”.` };
  const path = `/project.html?id=${encodeURIComponent(project.id)}`;
  if (opened === undefined) return { call: 'page_navigate', input: { path } };
  return {
    say: opened.success ? `I opened [${escapeMarkdown(project.name)}](${path}).` : explain(opened),
  };
}

function list([listed]: ToolResult[]): Move {
  if (listed === undefined) return { call: 'projects.list', input: {} };
  return { say: listed.success ? 'Those are your projects.' : explain(listed) };
}
