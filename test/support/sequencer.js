import JestSequencer from '@jest/test-sequencer';

// These take long however little source they have.
const SLOW =
  /(chaos|run-faults|demo|package|cluster|crashes|migrations|database-setups|embedded|testing-kit|accessibility|conformance|privacy)\.e2e-spec/;
const ORDER = [SLOW, /test[\\/](browser|front-ends)/, /\.e2e-spec/, /./];

const rank = ({ path }) => ORDER.findIndex((pattern) => pattern.test(path));

/** Without timings Jest goes by file size, and may end on one long file while a core is idle. */
export default class Sequencer extends JestSequencer {
  sort(tests) {
    return super.sort(tests).sort((a, b) => rank(a) - rank(b));
  }
}
