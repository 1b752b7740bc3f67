import fc from 'fast-check';

/** The same cases on every run. To search further, set `PROPERTY_SEED` and `PROPERTY_RUNS`. */
export function check(property: fc.IRawProperty<any>, numRuns = 200, examples: any[] = []) {
  const { PROPERTY_SEED = 20_261_226, PROPERTY_RUNS = numRuns } = process.env;
  return fc.assert(property, {
    seed: Number(PROPERTY_SEED),
    numRuns: Number(PROPERTY_RUNS),
    examples,
  });
}

const PIECES = [
  ...['a', 'Z', '7', 'é', '€', '😀', '\ud83d', '\ude00', '\0', '\u001b'],
  ...[' ', '\n', '\r', '\t', '\u0085', '\u2028', '\ufeff'],
  ...'"\\{}[],<>()*_`#-.!&',
];

/** Short, and dense in what breaks storage, JSON, markup and surrogate pairs. */
export const awkwardText = fc.string({ unit: fc.constantFrom(...PIECES), maxLength: 24 });

const key = fc.oneof(awkwardText, fc.constantFrom('__proto__', 'toJSON', '10', '9', 'a', 'B'));

export const { json: awkwardJson } = fc.letrec<{ json: any }>((tie) => ({
  json: fc.oneof(
    { maxDepth: 3 },
    fc.oneof(fc.constantFrom(null, true, false), fc.integer(), awkwardText),
    fc.double({ noNaN: true, noDefaultInfinity: true }),
    fc.array(tie('json'), { maxLength: 4 }),
    fc.array(fc.tuple(key, tie('json')), { maxLength: 4 }).map(Object.fromEntries),
  ),
}));
