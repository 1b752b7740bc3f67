import { CallAssembler } from './call-assembler.js';

function assemble(fragments, usedIds = []) {
  const assembler = new CallAssembler();
  for (const fragment of fragments) assembler.add(fragment);
  return assembler.finish(usedIds);
}

const A = '{"a":{"b":1}}';
const B = '{"b":2}';

describe('CallAssembler', () => {
  it.each([
    [
      'interleaved by index',
      [
        { index: 0, id: 'x', name: 'f' },
        { index: 1, id: 'y', name: 'f' },
        { index: 0, args: A },
        { index: 1, args: B },
      ],
    ],
    [
      'with two ids at one index',
      [
        { index: 0, id: 'x', name: 'f' },
        { index: 0, args: A },
        { index: 0, id: 'y', name: 'f' },
        { index: 0, args: B },
      ],
    ],
    [
      'interleaved by id, without an index',
      [
        { id: 'x', name: 'f' },
        { id: 'y', name: 'f', index: null },
        { id: 'x', args: A },
        { id: 'y', args: B },
      ],
    ],
    ['with neither id nor index', [{ name: 'f', args: A }, { name: 'f', args: '' }, { args: B }]],
    [
      'with one id at one index',
      [
        { index: 0, id: 'x', name: 'f', args: A },
        { index: 0, id: 'x', name: 'f', args: B },
      ],
    ],
  ])('keeps two calls apart: %s', (_kind, fragments) => {
    const calls = assemble(fragments);
    expect(calls).toMatchObject([
      { name: 'f', argumentsText: A },
      { name: 'f', argumentsText: B },
    ]);
    expect(calls[0].callId).not.toBe(calls[1].callId);
  });

  it.each([
    ['repeats the id and the name', { index: 0, id: 'x', name: 'f' }],
    ['sends empty ones', { index: 0, id: '', name: '' }],
    ['sends nulls', { index: null, id: null, name: null }],
  ])('sees one call from a server that %s', (_habit, fields) => {
    const rest = ['{"a":', '{"b":1}', '}', ''].map((args) => ({ ...fields, args }));
    expect(assemble([{ index: 0, id: 'x', name: 'f' }, ...rest])).toEqual([
      { callId: 'x', name: 'f', argumentsText: A },
    ]);
  });

  it('replaces an id that the turn has used', () => {
    expect(assemble([{ id: 'x', name: 'f' }], ['x'])[0].callId).toMatch(/^call_[0-9a-f]{32}$/);
  });

  it("ignores the arguments of the provider's own tools", () => {
    expect(assemble([{ index: 3, args: A }])).toEqual([]);
  });
});
