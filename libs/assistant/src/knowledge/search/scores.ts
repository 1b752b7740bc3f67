/**
 * Sums scores by a document's key. A search may add to a hundred thousand documents and want ten, for
 * which a `Map` and a sort take ten times as long as this hash table and heap.
 */
export class Scores {
  /** A key is never 0, so that marks a free slot. */
  private readonly keys: Int32Array;
  private readonly sums: Float32Array;
  /** The slots in use. */
  private readonly heap: Int32Array;
  private readonly shift: number;
  private size = 0;

  constructor(maxKeys: number) {
    const bits = Math.ceil(Math.log2(maxKeys * 1.25 + 2));
    this.keys = new Int32Array(2 ** bits);
    this.sums = new Float32Array(2 ** bits);
    this.heap = new Int32Array(maxKeys);
    this.shift = 32 - bits;
  }

  add(key: number, score: number): void {
    const { keys, sums } = this;
    let slot = Math.imul(key, 0x9e3779b1) >>> this.shift;
    while (keys[slot] !== key && keys[slot] !== 0) slot = (slot + 1) & (keys.length - 1);
    if (keys[slot] === 0) this.heap[this.size++] = slot;
    keys[slot] = key;
    sums[slot] = (sums[slot] ?? 0) + score;
  }

  /** Can be gone through once. */
  *bestFirst(): Generator<number, void> {
    const { heap } = this;
    for (let at = this.size >> 1; at >= 0; at--) this.sink(at);
    while (this.size > 0) {
      yield this.keys[heap[0] ?? 0] ?? 0;
      heap[0] = heap[--this.size] ?? 0;
      this.sink(0);
    }
  }

  private sink(start: number): void {
    const { heap, size } = this;
    for (let at = start, child = 2 * at + 1; child < size; at = child, child = 2 * at + 1) {
      if (child + 1 < size && this.isBetter(child + 1, child)) child += 1;
      if (!this.isBetter(child, at)) return;
      const slot = heap[at] ?? 0;
      heap[at] = heap[child] ?? 0;
      heap[child] = slot;
    }
  }

  /** Of two equals the older comes first, so that a search gives the same answer twice. */
  private isBetter(one: number, other: number): boolean {
    const { heap, sums, keys } = this;
    const a = heap[one] ?? 0;
    const b = heap[other] ?? 0;
    const lead = (sums[a] ?? 0) - (sums[b] ?? 0);
    return lead > 0 || (lead === 0 && (keys[a] ?? 0) < (keys[b] ?? 0));
  }
}
