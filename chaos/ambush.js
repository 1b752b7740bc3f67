import { setTimeout as sleep } from 'node:timers/promises';
import { PATIENCE_MS, within } from './waiting.js';

const ARRIVAL_MS = 3000;

/** Where each kind of work is held. `send` may run only once, so it is also held before it starts. */
const CALLS = [
  { tool: 'book', point: 'call' },
  { tool: 'sync', point: 'call' },
  { tool: 'send', point: 'call' },
  { tool: 'send', point: 'check' },
];

/**
 * Gets one node into the middle of a run and of four approved calls, and keeps it there, so that a
 * fault hits these whatever else it hits. Gives `{ node, run, calls, release }`.
 */
export async function ambush(round, random) {
  const deadline = Date.now() + PATIENCE_MS;
  while (Date.now() < deadline) {
    const caught = await tryAmbush(round, random);
    if (caught) return caught;
    // Another fault is in the way.
    await sleep(250);
  }
  throw new Error('No node could be brought to work on a run and on approved calls.');
}

async function tryAmbush({ stage, users }, random) {
  const anyNode = () => random.pick(stage.nodesUp) ?? stage.nodes[0];
  const proposed = await within(
    2 * ARRIVAL_MS,
    Promise.all(CALLS.map((call) => propose(users, anyNode(), call))),
  );
  if (!proposed?.every(Boolean)) return undefined;

  const order = users.order('talk');
  const run = stage.outside.hold('model', order.ticket);
  const holds = [run];
  const requests = [users.startRun(anyNode(), 'clerk', order)];
  /** Resolves when the node has answered the decisions, or has gone. */
  const release = () => {
    for (const hold of holds) hold.release();
    return within(PATIENCE_MS, Promise.all(requests));
  };
  const arrives = ({ arrived }) => within(ARRIVAL_MS, arrived);

  const visit = await arrives(run);
  const node = stage.nodesUp.find(({ name }) => name === visit?.node);
  if (node) {
    const calls = proposed.map(({ point, ticket }) => stage.outside.hold(point, ticket));
    holds.push(...calls);
    for (const { chat, approval } of proposed)
      requests.push(users.decideInChat(node, chat, approval, { decision: 'approve' }));
    const visits = await Promise.all(calls.map(arrives));
    if (node.isUp && visits.every((each) => each?.node === node.name))
      return { node, run, calls, release };
  }
  void release();
  return undefined;
}

async function propose(users, node, { tool, point }) {
  const order = users.order(tool);
  const chat = await users.openChat(node);
  const approval = chat && (await users.send(node, chat, order)).turn?.approval;
  return approval && { chat, approval, point, ticket: order.ticket };
}
