import { ALWAYS, inSchema, insertWhere, json, render, sql, transition } from './sql.js';

describe('render', () => {
  it('numbers the values of nested statements, and keeps them out of the text', () => {
    const inner = sql`b = ${"'; --"} AND c = ANY (${[1, 2]})`;
    expect(render(sql`SELECT ${'$2'} WHERE ${inner} LIMIT ${5}`)).toEqual({
      text: 'SELECT $1 WHERE b = $2 AND c = ANY ($3) LIMIT $4',
      parameters: ['$2', "'; --", [1, 2], 5],
    });
  });

  it('does not take data that is shaped like a statement for one', () => {
    const lookalike = { strings: ['true'], values: [] };
    expect(render(sql`${lookalike}`)).toEqual({ text: '$1', parameters: [lookalike] });
  });
});

it('json keeps the order of keys, and null stays NULL', () => {
  expect(render(json({ b: 1, a: 2 })).parameters).toEqual(['{"b":1,"a":2}']);
  expect(render(json(null)).parameters).toEqual([null]);
});

it('insertWhere names columns in snake case, and writes an absent value as NULL', () => {
  const row = { ownerId: 'a', title: undefined, rank: 0, createdAt: sql`now()` };
  expect(render(insertWhere('notes', row, ALWAYS))).toEqual({
    text: 'INSERT INTO nhai.notes (owner_id, title, rank, created_at) SELECT $1, $2, $3, now() WHERE true',
    parameters: ['a', null, 0],
  });
});

it('transition makes one statement of a guard and any number of writes', () => {
  expect(render(transition(sql`G`, [])).text).toBe(
    'WITH guard AS (G) SELECT *, now() AS committed_at FROM guard',
  );
  expect(render(transition(sql`G ${1}`, [sql`A ${2}`, sql`B ${3}`]))).toEqual({
    text: 'WITH guard AS (G $1), write_1 AS (B $2), write_0 AS (A $3) SELECT *, now() AS committed_at FROM guard',
    parameters: [1, 3, 2],
  });
});

it('inSchema moves every table to the configured schema', () => {
  expect(inSchema('nhai.a JOIN nhai.b', 'own')).toBe('"own".a JOIN "own".b');
});
