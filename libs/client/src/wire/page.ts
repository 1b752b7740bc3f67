export interface PageQuery {
  /** From 1. */
  page?: number;
  /** 25 unless given, and at most 100. */
  itemsPerPage?: number;
}

export interface Page<Item> {
  items: Item[];
  total: number;
}
