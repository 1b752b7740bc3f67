import { z } from 'zod';
import { listArguments } from './argument-labels';
import { ArgumentShapes } from './argument-shape';

function read(input) {
  const root = z.toJSONSchema(input, { io: 'input' });
  const shapes = new ArgumentShapes(root);
  return { shapeOf: (value) => shapes.of(root, value), blank: () => shapes.blank(root) };
}

it.each([
  [z.string(), 'a', { kind: 'text', isNullable: false }],
  [z.int().nullable().meta({ title: 'Days' }), null, { kind: 'number', title: 'Days' }],
  [z.enum(['a', 'b']).nullable(), 'b', { kind: 'choice', options: ['a', 'b'], isNullable: true }],
  [z.union([z.literal(1), z.literal(2)]), 2, { kind: 'choice', options: [1, 2] }],
  [z.union([z.string(), z.boolean()]), true, { kind: 'boolean' }],
  [z.array(z.number()), [], { kind: 'list', item: { type: 'number' } }],
  [z.unknown(), { a: 1 }, { kind: 'group', members: [{ key: 'a', isRequired: true }] }],
  [z.string(), 7, { kind: 'number' }],
])('picks a control for a value (%#)', (input, value, shape) => {
  expect(read(input).shapeOf(value)).toMatchObject(shape);
});

it('shows the variant that a tag names, and offers the other tags', () => {
  const { shapeOf } = read(
    z.discriminatedUnion('by', [
      z.object({ by: z.literal('mail'), address: z.string() }),
      z.object({ by: z.literal('phone'), number: z.string().optional() }),
    ]),
  );
  expect(shapeOf({ by: 'phone' }).members).toMatchObject([
    { key: 'by', schema: { enum: ['mail', 'phone'] } },
    { key: 'number', isRequired: false },
  ]);
});

it('starts an added value with what it requires', () => {
  const task = z.object({
    title: z.string(),
    size: z.enum(['small', 'large']),
    note: z.string().optional(),
    get parts() {
      return z.array(task);
    },
  });
  expect(read(task).blank()).toEqual({ title: '', size: 'small', parts: [] });
});

it('ends on a schema that refers to itself', () => {
  const root = { anyOf: [{ $ref: '#' }, { $ref: '#/$defs/missing' }] };
  expect(new ArgumentShapes(root).of(root, 'a').kind).toBe('text');
});

it('lists arguments under readable labels', () => {
  expect(listArguments({ projectId: 'p1', due_date: { inDays: 3 }, tags: ['a'], to: [] })).toEqual([
    { label: 'Project ID', value: 'p1' },
    { label: 'Due date › In days', value: '3' },
    { label: 'Tags › 1', value: 'a' },
    { label: 'To', value: '[]' },
  ]);
});
