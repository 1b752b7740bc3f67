import { Injectable } from '@nestjs/common';
import { defineTool, Tool, ToolImage } from 'nest-assistant';
import { z } from 'zod';

const tool = (id, input, effect: any = 'read-only') =>
  defineTool({ id, description: 'A tool.', input: z.object(input), effect });

const task = z.object({
  title: z.string(),
  get subtasks() {
    return z.array(task).optional();
  },
});

/** What ordinary Zod makes, and some provider refuses. */
const PLAN = {
  days: z.number().int().positive(),
  version: z.literal(2).optional(),
  priority: z.literal([1, 2, 3]).optional(),
  owner: z.email().nullable().optional(),
  share: z.number().multipleOf(0.25).lt(1).optional(),
  place: z.tuple([z.number(), z.number()]).optional(),
  labels: z.record(z.string(), z.string()).optional(),
  when: z
    .discriminatedUnion('kind', [
      z.object({ kind: z.literal('now') }),
      z.object({ kind: z.literal('later'), date: z.iso.date() }),
    ])
    .optional(),
  task: task.optional(),
};

@Injectable()
export class Tools {
  @Tool(tool('test.search', { query: z.string() }))
  search({ query }) {
    return { found: query };
  }

  @Tool(tool('test.list', {}))
  list() {
    return [];
  }

  @Tool(tool('test.note', { text: z.string().optional() }, 'mutation'))
  note(input) {
    return { added: input };
  }

  @Tool(tool('test.plan', PLAN))
  plan(input) {
    return input;
  }

  @Tool(tool('test.show', { fileId: z.string() }))
  show({ fileId }) {
    return ToolImage.ofFile(fileId);
  }

  @Tool(tool('test.odd', { value: z.string() }))
  odd() {
    return null;
  }
}
