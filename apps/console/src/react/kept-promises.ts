import type * as Exported from './index';
import type * as Declared from './public-types';

type Keeping<Exports extends typeof Declared> = Exports;

/** Compiles only while the exports do what the types that hosts get say. */
export type KeptPromises = Keeping<typeof Exported>;
