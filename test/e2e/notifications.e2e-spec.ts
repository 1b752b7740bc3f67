import { Injectable } from '@nestjs/common';
import { ConversationMessages, NotificationSink } from 'nest-assistant';
import { eventually } from '../support/wait.js';
import { MAINTENANCE_INTERVAL_MS, useBench } from './fixtures/tool-bench.js';
import { mutationTool } from './fixtures/tool-stub.js';

const send = mutationTool('test.send');

function inbox() {
  const state = { offered: [] as any[], isDown: false };

  @Injectable()
  @NotificationSink()
  class Inbox {
    receive(notification) {
      state.offered.push(notification);
      if (state.isDown) throw new Error('down');
    }
  }
  const of = ({ id }) => state.offered.filter(({ conversationId }) => conversationId === id);
  return Object.assign(state, { Inbox, of });
}

describe('A notification', () => {
  const [steady, shaky] = [inbox(), inbox()];
  const bench = useBench({ tools: [send], providers: [steady.Inbox, shaky.Inbox] });

  async function kindsOf(chat) {
    await bench.host.drain();
    return steady.of(chat).map(({ kind }) => kind);
  }

  it('says at once, in ids alone, that a proposal waits', async () => {
    const person = bench.host.person({ tenant_id: 'north' });
    const chat = await bench.call(send.with({ text: 'a secret' }), { person });
    await eventually(() => expect(steady.of(chat)).toHaveLength(1));
    expect(steady.of(chat)[0]).toEqual({
      id: expect.any(String),
      kind: 'proposal-waiting',
      at: expect.stringMatching(/^\d{4}-.*Z$/),
      tenantId: 'north',
      recipientIds: [person.id],
      agentId: 'helper',
      conversationId: chat.id,
      approvalId: chat.approval.approvalId,
      invocationId: expect.any(String),
    });
  });

  it.each([
    ['approved', (chat) => chat.approve()],
    ['rejected', (chat) => chat.reject()],
    ['decided twice at once', (chat) => Promise.all([chat.approve(), chat.reject()])],
    ['withdrawn', (chat) => chat.cancel()],
    ['expired', (chat) => bench.ageProposals(chat)],
  ])('says once that a proposal has closed when it is %s', async (_name, close) => {
    const chat = await bench.call(send.with());
    await close(chat);
    expect(await kindsOf(chat)).toEqual(['proposal-waiting', 'proposal-closed']);
  });

  it('says that an outcome is unknown', async () => {
    const held = send.hold();
    const chat = await bench.call(send.with());
    const resumed = await chat.startApproving();
    await held.started;
    await bench.ageLeases(chat);
    await bench.sweep();
    held.release();
    await resumed.ended();
    expect(await kindsOf(chat)).toEqual(['proposal-waiting', 'proposal-closed', 'outcome-unknown']);
  });

  it("follows the application's message only when it asks for one", async () => {
    const id = await bench.person.newChat();
    const messages = bench.host.app.get(ConversationMessages);
    for (const notify of [false, true]) {
      await messages.post(id, { text: 'a secret', withoutPersonCheck: true, notify });
    }
    expect(await kindsOf({ id })).toEqual(['application-message']);
    expect(steady.of({ id })).toMatchObject([
      { tenantId: null, recipientIds: [bench.person.id], messageId: expect.any(String) },
    ]);
    expect(JSON.stringify(steady.offered)).not.toContain('secret');
  });

  it('is repeated only to the sink that threw, and is deleted once all have it', async () => {
    shaky.isDown = true;
    const chat = await bench.call(send.with());
    await chat.reject();
    await bench.host.drain();
    shaky.isDown = false;
    await bench.host.clock.advance(MAINTENANCE_INTERVAL_MS);
    expect(steady.of(chat)).toHaveLength(2);
    expect(shaky.of(chat)).toEqual([...steady.of(chat), ...steady.of(chat)]);
    expect(await bench.database.query('SELECT FROM nhai.outbox')).toEqual([]);
  });

  it('is not stored by a host that has nowhere to send it', async () => {
    const node = await bench.addNode({ providers: [] });
    const chat = await bench.call(send.with(), { person: bench.person.on(node) });
    expect(chat.approval.status).toBe('pending');
    expect(await bench.database.query('SELECT FROM nhai.outbox')).toEqual([]);
  });
});
