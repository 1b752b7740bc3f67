import { startHost } from '../support/host.js';
import { eventually } from '../support/wait.js';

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
