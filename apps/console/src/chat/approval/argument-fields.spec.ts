import { errorsFor, isWellFormed, toArguments, toFields } from './argument-fields';

const proposed = { projectId: 'p1', due_date: { inDays: 3, firm: true }, tags: ['a'], owner: null };

it('makes a labelled field of the right kind for each value', () => {
  expect(toFields(proposed).map(({ label, kind, input }) => [label, kind, input])).toEqual([
    ['Project ID', 'text', 'p1'],
    ['Due date › In days', 'number', '3'],
    ['Due date › Firm', 'boolean', 'true'],
    ['Tags', 'lines', 'a'],
    ['Owner', 'json', 'null'],
  ]);
});

it('gives the arguments back with their types', () => {
  const inputs = ['42', '.5', 'false', 'a\nb\n', '"lead"'];
  const fields = toFields(proposed).map((field, index) => ({ ...field, input: inputs[index] }));
  expect(toArguments(proposed, toFields(proposed))).toEqual(proposed);
  expect(toArguments(proposed, fields)).toEqual({
    projectId: '42',
    due_date: { inDays: 0.5, firm: false },
    tags: ['a', 'b'],
    owner: 'lead',
  });
});

it.each([
  ['number', ''],
  ['number', '1e999'],
  ['json', '["a"'],
])('does not take a %s of "%s"', (kind, input) => {
  expect(isWellFormed({ kind, input })).toBe(false);
});

it('finds the errors about a field and about what is inside it', () => {
  const [tags] = toFields({ tags: [] });
  const errors = {
    'arguments.tags': ['too-long'],
    'arguments.tags.0': ['invalid'],
    'arguments.tagsToo': ['required'],
  };
  expect(errorsFor(tags, errors)).toEqual(['too-long', 'invalid']);
});
