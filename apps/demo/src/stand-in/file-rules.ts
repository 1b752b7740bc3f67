import { escapeMarkdown } from 'nest-assistant';
import { explain, type Move, type ToolResult } from './rules.js';

/** What the assistant puts before the words of a message that has files. */
export const FILES = /<files[ >].*?<\/files>\s*/gs;

const FILE = /<file id="(.*?)" name=(".*?") type="(.*?)">\n(.*?)\n<\/file>/gs;
const IS_LONG = /^Its text is not shown here/;
const QUOTED_CHARS = 300;
const QUOTED_LINES = 5;

/** Nothing unless the message has files. It cannot understand one, so it quotes how each begins. */
export function nextMoveOnFiles(message: string, readings: ToolResult[]): Move | undefined {
  const files = [...message.matchAll(FILE)].map(([, id, name = '""', type = '', text = '']) => ({
    id,
    name: `**${escapeMarkdown(JSON.parse(name) as string)}**`,
    isImage: type.startsWith('image/'),
    text,
  }));
  if (files.length === 0) return undefined;
  const long = files.filter(({ text }) => IS_LONG.test(text));
  if (long.length > 0 && readings.length === 0) {
    const call = 'assistant.files.read';
    return { calls: long.map(({ id }) => ({ call, input: { fileId: id, end: QUOTED_CHARS } })) };
  }
  const reports = files.map((file) => {
    if (file.isImage) return `${file.name} is an image, which only a real model can look at.`;
    const reading = readings[long.indexOf(file)];
    if (reading && !reading.success) return explain(reading);
    const { text } = (reading?.data as { text: string } | undefined) ?? file;
    const lines = text.slice(0, QUOTED_CHARS).split('\n').filter(Boolean).slice(0, QUOTED_LINES);
    return `${file.name} begins:\n\n${lines.map((line) => `> ${escapeMarkdown(line)}`).join('\n>\n')}`;
  });
  return { say: reports.join('\n\n') };
}
