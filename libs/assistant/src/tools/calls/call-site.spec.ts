import { Exclude } from 'class-transformer';
import { toResultJson } from '../results/result-json.js';
import { mayHaveTakenEffect } from '../store/tables.js';
import { needsApproval, settingOf } from './call-site.js';

it("keeps a field excluded when a handler returns its thread's subject", async () => {
  class Customer {
    id = 'c1';
    displayName = 'Sam';
    @Exclude() passwordHash = 'hidden-hash';
  }
  const call: any = { instructions: {} };
  const mandate: any = { confinedTo: { type: 'customer', subject: new Customer() } };
  const { subject } = settingOf(call, { actor: { id: 'kim' } } as any, mandate, {} as any);
  expect(await toResultJson(subject)).toEqual({ type: 'customer', id: 'c1', displayName: 'Sam' });
});

const yes = async () => true;
const no = async () => false;
const exempt = { effect: 'mutation', approval: 'none' };
const outward = { effect: 'read-only', reachesOutside: true };

describe('a call', () => {
  it.each<[string, object, object]>([
    ['is an ordinary mutation', { effect: 'mutation' }, { mayActAlone: true }],
    ['is exempt, but its agent may not act alone', exempt, { mayActAlone: false }],
    [
      'is exempt, but has a policy',
      { ...exempt, approvalPolicy: 'finance' },
      { mayActAlone: true },
    ],
    ['is exempt, but would lend rights', exempt, { mayActAlone: true, wouldLendRights: yes }],
    ['reads outside, and could leak data', outward, { mayActAlone: true, couldLeak: yes }],
  ])('needs approval if it %s', async (_case, tool, site) => {
    expect(await needsApproval(site as any, tool as any, {} as any)).toBe(true);
  });

  it.each<[string, object, object]>([
    ['only reads inside', { effect: 'read-only', reachesOutside: false }, { couldLeak: yes }],
    ['reads outside, with nothing to leak', outward, { couldLeak: no }],
    ['reads outside, in no conversation', outward, {}],
    ['is exempt, and its agent may act alone', exempt, { mayActAlone: true }],
    ['is exempt, and lends no rights', exempt, { mayActAlone: true, wouldLendRights: no }],
  ])('runs at once if it %s', async (_case, tool, site) => {
    expect(await needsApproval(site as any, tool as any, {} as any)).toBe(false);
  });

  it.each([
    ['at-most-once', 0, 0, false],
    ['at-most-once', 1, 0, true],
    ['at-most-once', 1, 1, false],
    ['idempotent', 2, 1, true],
    ['transactional', 1, 0, false],
  ])(
    'that is %s, with %i attempts of which %i are settled, may have taken effect: %s',
    (execution, attempts, settledAttempts, expected) => {
      expect(mayHaveTakenEffect({ execution, attempts, settledAttempts } as any)).toBe(expected);
    },
  );
});
