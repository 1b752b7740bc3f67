import { toSingleLine } from '../../core/text.js';

/**
 * Makes people's data plain text on one line, for use inside an application message.
 *
 * @example
 * `The export of **${escapeMarkdown(project.name)}** is ready.`
 */
export function escapeMarkdown(text: string): string {
  return toSingleLine(text)
    .replace(/[\\`*_[\]()<>#|~&!]/g, '\\$&')
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)\./, '$1\\.');
}
