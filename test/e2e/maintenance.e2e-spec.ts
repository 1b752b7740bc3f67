import { startHost } from '../support/host.js';
import { eventually, never } from '../support/wait.js';

test('the queue sweeps by itself, on PostgreSQL', async () => {
  const host = await startHost({ options: { limits: { maintenanceIntervalMs: 100 } } });
  await host.database.query(
    "INSERT INTO nhai.daily_budgets (day, tenant_id, actor_id) VALUES ('2000-01-01', '', 'gone')",
  );
  await eventually(async () =>
    expect(await host.database.query('SELECT FROM nhai.daily_budgets')).toEqual([]),
  );
  await host.close();
});

test('a shutdown ends the running turns on the record, with their text so far', async () => {
  const other = await startHost();
  const host = await startHost({ database: other.database });
  host.model.script(async function* () {
    yield 'So far';
    await never();
  });
  const person = host.person();
  const chat = await person.newChat();
  const turn = await person.start(chat);
  await eventually(() => expect(turn.text).toBe('So far'));
  await host.close();

  const { status, messages } = await person.on(other).conversation(chat);
  expect(status).toBe('idle');
  expect(messages[1]).toMatchObject({ status: 'cancelled', parts: [{ text: 'So far' }] });
  await other.close();
});
