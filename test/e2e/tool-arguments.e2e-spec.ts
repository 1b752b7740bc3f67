import { randomUUID } from 'node:crypto';
import { z } from 'zod';
import { useBench } from './fixtures/tool-bench.js';
import { mutationTool, readTool } from './fixtures/tool-stub.js';

const reference = z.string().default(() => randomUUID());
const toCents = z.number().transform((euros) => euros * 100);

const order = mutationTool('test.order', {
  input: z.object({ item: z.string().trim(), count: z.number().default(1), reference }),
});
const pay = mutationTool('test.pay', { input: z.object({ amount: toCents }), presenter: {} });
const refund = mutationTool('test.refund', { input: z.object({ amount: toCents, reference }) });
const plan = mutationTool('test.plan', {
  input: z.object({ on: z.iso.date().transform((day) => new Date(day)) }),
});
const free = mutationTool('test.free', { input: z.record(z.string(), z.string()) });
const quote = readTool('test.quote', { input: z.object({ amount: toCents }) });
const bench = useBench({ tools: [order, pay, refund, plan, free, quote] });

describe('The arguments of a call', () => {
  it('are proposed as validated, and a generated default does not change afterwards', async () => {
    const chat = await bench.call(order.with({ item: ' nails ', unknown: true }));
    const shown = chat.approval.arguments;
    expect(shown).toEqual({ item: 'nails', count: 1, reference: expect.any(String) });
    await chat.approve();
    expect(order.inputs).toEqual([shown]);
  });

  it('are transformed once for a read', async () => {
    await bench.call(quote.with({ amount: 5 }));
    expect(quote.inputs).toEqual([{ amount: 500 }]);
  });

  it('are transformed once for the authorizer, the presenter and the handler alike', async () => {
    const authorized: number[] = [];
    pay.authorize = ({ amount }) => authorized.push(amount) > 0;
    pay.present = ({ amount }) => ({ toolDisplayName: 'Pay', summary: `${amount}`, fields: [] });
    const chat = await bench.call(pay.with({ amount: 5 }));
    await chat.approve();
    expect(chat.approval.presentation.summary).toBe('500');
    expect(authorized).toEqual([500, 500]);
    expect(pay.inputs).toEqual([{ amount: 500 }]);
  });

  it('are transformed once after an edit of what was shown', async () => {
    const chat = await bench.call(pay.with({ amount: 5 }));
    await chat.approve({ arguments: { amount: chat.approval.arguments.amount * 2 } });
    expect(pay.inputs).toEqual([{ amount: 1000 }]);
  });

  it('run exactly as they were authorized when a generated default stands beside a transform', async () => {
    const authorized: unknown[] = [];
    refund.authorize = (input) => authorized.push(input) > 0;
    await (await bench.call(refund.with({ amount: 5 }))).approve();
    expect(refund.inputs).toEqual([authorized[0]]);
  });

  it('reach the handler as a date, when the schema makes one, after the pause too', async () => {
    await (await bench.call(plan.with({ on: '2030-01-02' }))).approve();
    expect(plan.inputs).toEqual([{ on: new Date('2030-01-02') }]);
  });

  it('are not changed by a presenter that alters its input', async () => {
    pay.present = (input) => void (input.amount = 1);
    await (await bench.call(pay.with({ amount: 5 }))).approve();
    expect(pay.inputs).toEqual([{ amount: 500 }]);
  });

  it('are cleaned of U+0000 and half pairs, in keys and results too, and then run', async () => {
    free.handle = () => ({ 'ke\0y': 'a\0b\ud800' });
    const chat = await bench.call(free.with({ 'ke\0y': 'a\0b\ud800' }));
    await chat.approve();
    expect(chat.approval.arguments).toEqual({ key: 'ab\ufffd' });
    expect(free.inputs).toEqual([{ key: 'ab\ufffd' }]);
    expect(bench.told).toEqual([{ success: true, data: { key: 'ab\ufffd' } }]);
  });

  it.each([[null], [['a']], ['text']])('must be an object, and not %j', async (input) => {
    await bench.call(free.with(input));
    expect(bench.told).toMatchObject([{ code: 'ai-tool-invalid-arguments' }]);
  });
});
