import { createParser } from 'eventsource-parser';

/** A turn's events as they arrive. When it was refused, `status` and `body` say why. */
export class Stream {
  readonly events: { type: string; data: any }[] = [];
  body: any;
  private reading: Promise<void> = Promise.resolve();

  private constructor(
    readonly status: number,
    readonly headers: Headers,
    private readonly controller: AbortController,
  ) {}

  static async of(response: Response, controller: AbortController) {
    const stream = new Stream(response.status, response.headers, controller);
    if (response.ok) stream.reading = stream.read(response);
    else stream.body = await response.json();
    return stream;
  }

  get text(): string {
    return this.all('message.delta')
      .map(({ text }) => text)
      .join('');
  }

  /** The data of `turn.completed`. */
  get outcome() {
    return this.all('turn.completed')[0];
  }

  /** The data of `approval.required`. */
  get approval() {
    return this.all('approval.required')[0];
  }

  /** The data of `question.asked`. */
  get question() {
    return this.all('question.asked')[0];
  }

  all(wanted: string) {
    return this.events.filter(({ type }) => type === wanted).map(({ data }) => data);
  }

  async ended() {
    await this.reading;
    return this;
  }

  disconnect() {
    this.controller.abort();
  }

  private async read(response: Response) {
    const parser = createParser({
      onEvent: ({ event, data }) => this.events.push({ type: event!, data: JSON.parse(data) }),
    });
    try {
      for await (const text of response.body!.pipeThrough(new TextDecoderStream()))
        parser.feed(text);
    } catch {
      // A disconnect, or a server that was killed: the events so far are what there is.
    }
  }
}
