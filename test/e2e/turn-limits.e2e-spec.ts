import { type Host, startHost } from '../support/host.js';
import { eventually, gate, never } from '../support/wait.js';
import { ChatTools, lookupCall, saveCall } from './fixtures/chat-tools.js';
import { heldReply, refusal, startHeldTurn, textOf } from './fixtures/chat-turns.js';

const TIMED_OUT = { status: 'failed', errorCode: 'assistant-turn-timeout' };

describe('on two nodes', () => {
  const options = { limits: { maxConcurrentTurnsPerActor: 3, maxAnswerChars: 20 } };
  let host: Host, other: Host, person, tools;

  beforeAll(async () => {
    host = await startHost({ options, providers: [ChatTools] });
    const { database, model } = host;
    other = await startHost({ options, providers: [ChatTools], database, model });
    tools = host.app.get(ChatTools);
  });
  afterAll(async () => {
    await other.close();
    await host.close();
  });
  beforeEach(() => {
    person = host.person();
    tools.reset();
  });
  afterEach(() => host.model.verify());

  /** Sends a message to each chat at once, over both nodes. The model has `replies` to give. */
  async function race(chats, replies) {
    const held = heldReply();
    host.model.script(...Array(replies).fill(held.reply));
    const turns = await Promise.all(
      chats.map((chat, index) => person.on(index % 2 ? host : other).start(chat)),
    );
    held.release();
    await Promise.all(turns.map((turn) => turn.ended()));
    return turns.filter(({ status }) => status !== 200);
  }

  it('one of many simultaneous messages starts a turn', async () => {
    const chat = await person.newChat();
    expect(await race(Array(12).fill(chat), 1)).toMatchObject(
      Array(11).fill(refusal(409, 'assistant-conversation-busy')),
    );
    expect((await person.conversation(chat)).messages).toHaveLength(2);
  });

  it('a cancel on one node stops the turn on the other', async () => {
    const { chat, turn, request } = await startHeldTurn(host, person);
    expect((await person.on(other).post(`conversations/${chat}/cancel`)).status).toBe(202);
    expect((await turn.ended()).outcome.status).toBe('cancelled');
    expect(request.signal.aborted).toBe(true);
    expect(textOf((await person.conversation(chat)).messages[1])).toBe('Half, ');
  });

  it('a turn that was cancelled on the other node starts no further tool', async () => {
    const rest = { calls: [lookupCall()] };
    const { chat, turn, release } = await startHeldTurn(host, person, { rest });
    tools.handler = never;
    await person.on(other).post(`conversations/${chat}/cancel`);
    release();
    expect((await turn.ended()).outcome.status).toBe('cancelled');
    expect(tools.inputs).toEqual([]);
  });

  describe('the turns that one person runs at once', () => {
    it('are exactly as many as the limit, time after time', async () => {
      const chats = await Promise.all(Array.from({ length: 12 }, () => person.newChat()));
      for (let round = 0; round < 3; round++) {
        expect(await race(chats, 3)).toMatchObject(
          Array(9).fill(refusal(429, 'assistant-too-many-turns')),
        );
      }
    });

    it('do not count against anyone else', async () => {
      const held: any[] = [];
      for (let turn = 0; turn < 3; turn++) held.push(await startHeldTurn(host, person));
      host.model.script('Hi.');
      const namesake = host.person({ sub: person.id, tenant_id: 'south' });
      expect((await namesake.ask()).turn.text).toBe('Hi.');
      for (const { release } of held) release();
      await host.drain();
    });

    it('do not include those that wait for approval', async () => {
      for (let waiting = 0; waiting < 4; waiting++) {
        host.model.script({ calls: [saveCall()] });
        expect((await person.ask()).turn.outcome.status).toBe('waiting-for-approval');
      }
    });
  });

  describe('an answer', () => {
    it('may be exactly as long as the limit', async () => {
      host.model.script('a'.repeat(20));
      expect((await person.ask()).turn.outcome.status).toBe('completed');
    });

    it('is cut at the limit, between characters, and the model is stopped', async () => {
      host.model.script(async function* () {
        yield `a${'😀'.repeat(20)}`;
        await never();
      });
      const { chat, turn } = await person.ask();
      expect(turn.text).toBe(`a${'😀'.repeat(9)}`);
      expect(turn.outcome).toMatchObject({ errorCode: 'assistant-answer-too-long' });
      expect(host.model.requests.at(-1)!.signal.aborted).toBe(true);
      expect(textOf((await person.conversation(chat)).messages[1])).toBe(turn.text);
    });

    it('is measured over all its steps, across a pause too', async () => {
      host.model.script({ text: 'a'.repeat(15), calls: [saveCall()] }, 'b'.repeat(15));
      const { chat, turn } = await person.ask();
      expect((await person.decide(chat, turn.approval, 'approve')).text).toBe('bbbbb');
    });
  });

  describe('a turn whose owner has let its deadline pass', () => {
    const passDeadline = (chat) =>
      host.database.query(
        `UPDATE nhai.turns SET deadline_at = now() - interval '1 minute'
         WHERE conversation_id = $1 AND ended_at IS NULL`,
        [chat],
      );

    it.each([
      ['text', 'Late words.'],
      ['a call', { calls: [lookupCall()] }],
      ['a proposal', { calls: [saveCall()] }],
    ])('gives way to the next message, and cannot add %s afterwards', async (_what, rest) => {
      const { chat, turn, release } = await startHeldTurn(host, person, { rest });
      await passDeadline(chat);
      host.model.script('A new answer.');
      expect((await person.on(other).send(chat, 'Anyone?')).text).toBe('A new answer.');
      const settled = await person.conversation(chat);
      expect(settled.messages).toMatchObject([{}, TIMED_OUT, {}, { status: 'completed' }]);

      release();
      expect((await turn.ended()).outcome).toMatchObject(TIMED_OUT);
      expect(await person.conversation(chat)).toEqual(settled);
      expect(tools.inputs).toEqual([]);
    });

    it('is closed by maintenance, which leaves a live turn alone', async () => {
      const dead = await startHeldTurn(host, person);
      const live = await startHeldTurn(host, person);
      await passDeadline(dead.chat);
      await other.drain();
      const settled = await person.conversation(dead.chat);
      expect(settled).toMatchObject({ status: 'idle', messages: [{}, TIMED_OUT] });

      dead.release();
      live.release();
      expect((await dead.turn.ended()).outcome).toMatchObject(TIMED_OUT);
      expect((await live.turn.ended()).outcome.status).toBe('completed');
      expect(await person.conversation(dead.chat)).toEqual(settled);
    });

    it('has its open call closed, and a late result does not change that', async () => {
      const finish = gate();
      tools.handler = () => finish.opened;
      host.model.script({ calls: [lookupCall()] }, 'A new answer.');
      const chat = await person.newChat();
      const turn = await person.start(chat);
      await eventually(() => expect(tools.inputs).toHaveLength(1));
      await passDeadline(chat);
      await person.on(other).send(chat, 'Anyone?');
      const settled = await person.conversation(chat);
      expect(settled.messages[1].parts[0].status).toMatch(/^(not-executed|unknown)$/);
      expect(host.model.requests.at(-1)!.messages).toMatchObject([
        { role: 'user' },
        { role: 'assistant', text: expect.stringMatching(/not-executed|unknown/) },
        { role: 'user' },
      ]);

      finish.open();
      await turn.ended();
      expect(await person.conversation(chat)).toEqual(settled);
    });
  });
});

describe('a turn that runs out of time', () => {
  let host: Host;

  beforeAll(async () => {
    host = await startHost({ options: { limits: { turnTimeoutMs: 300 } } });
  });
  afterAll(() => host.close());

  it('fails, keeps what it streamed and frees the conversation', async () => {
    host.model.script(heldReply('Half, ').reply);
    const person = host.person();
    const { chat, turn } = await person.ask();
    expect(turn.outcome).toMatchObject(TIMED_OUT);
    expect(host.model.requests.filter(({ signal }) => !signal.aborted)).toEqual([]);
    const conversation = await person.conversation(chat);
    expect(conversation).toMatchObject({ status: 'idle', messages: [{}, TIMED_OUT] });
    expect(textOf(conversation.messages[1])).toBe(turn.text);
  });
});
