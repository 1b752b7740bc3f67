import type { Collection } from '../collections.service.js';
import type { Reach } from '../store/tables.js';
import type { Sight } from './sight.js';

export interface Search {
  query: string;
  /** They are ranked as one. Their policies have been checked. */
  collections: readonly Collection[];
  tenantId: string;
  sight: Sight;
  /** In documents. */
  limit: number;
}

/** A document in a ranking. */
export interface Hit {
  key: number;
  /** Best first, and none if only its title matched. */
  passages: { place: number; score: number }[];
}

export function reachOf({ collections, tenantId }: Search): Reach {
  return { collections: collections.map(({ id }) => id), tenantId };
}
