const MAX_KEPT = 200;

/** Keeps what was made from a page's declarations. Those are a request's to choose, so it starts over when it is full. */
export class Memo<Value> {
  private readonly values = new Map<string, Value>();

  get(key: string): Value | undefined {
    return this.values.get(key);
  }

  keep(key: string, value: Value): Value {
    if (this.values.size >= MAX_KEPT) this.values.clear();
    this.values.set(key, value);
    return value;
  }
}
