// Reports on dependency-cruiser's graph, from standard input. Its own folder rule takes a subfolder for
// a separate folder, and so misses a -> b -> a/inner. This also folds the files into features.
import { json } from 'node:stream/consumers';
import { format } from 'dependency-cruiser';

const SOURCE = 'libs/assistant/src';
const featureOf = (file) => new RegExp(`^${SOURCE}/([^/]+)/`).exec(file)?.[1];

const graph = await json(process.stdin);
const { output, exitCode } = await format(graph, { outputType: 'err' });
console.log(output.trim());
process.exitCode = exitCode;

const imports = graph.modules
  .flatMap(({ source, dependencies }) =>
    dependencies.map(({ resolved }) => ({
      from: featureOf(source),
      to: featureOf(resolved),
      files: `${source} -> ${resolved}`,
    })),
  )
  .filter(({ from, to }) => from && to && from !== to);

const acyclic = new Set();

function findCycle(feature, trail) {
  if (acyclic.has(feature)) return undefined;
  const start = trail.findIndex(({ from }) => from === feature);
  if (start >= 0) return trail.slice(start);

  for (const next of imports.filter(({ from }) => from === feature)) {
    const cycle = findCycle(next.to, [...trail, next]);
    if (cycle) return cycle;
  }
  acyclic.add(feature);
  return undefined;
}

const cycle = imports.map(({ from }) => findCycle(from, [])).find(Boolean);
if (cycle) {
  console.error('These imports make a cycle between features:');
  for (const { files } of cycle) console.error(`  ${files}`);
  console.error('Let the lower feature own an interface, and the higher one supply it.');
  process.exitCode = 1;
} else {
  console.log(`✔ no cycles between features (${acyclic.size} features)`);
}
