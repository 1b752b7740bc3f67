import { Inject, Injectable, Scope, UseGuards } from '@nestjs/common';
import { REQUEST } from '@nestjs/core';
import { AuthGuard } from '@nestjs/passport';
import {
  Authorizes,
  defineAgent,
  defineTool,
  Presents,
  SubjectType,
  Tool,
  Undoes,
} from 'nest-assistant';
import { z } from 'zod';
import { testAgent } from '../support/host.js';
import { eventually } from '../support/wait.js';
import {
  AppUser,
  CurrentUser,
  JwtAuthGuard,
  People,
  Roles,
  RolesGuard,
  seen,
  shop,
  Tokens,
} from './fixtures/shop.js';
import { useBench } from './fixtures/tool-bench.js';

const route = (method, input = {}) => ({ tool: `api.customers.${method}`, input });
const own = (id) => ({ tool: `test.${id}`, input: {} });
const tool = (id, more = {}) =>
  defineTool({
    id: `test.${id}`,
    description: 'A tool.',
    input: z.object({}),
    effect: 'read-only',
    ...more,
  });
const secondPair = { id: 'second-pair', approvers: [{ policy: 'managers' }], fourEyes: true };

const agents = [
  defineAgent({
    ...testAgent,
    tools: ['api.*', 'test.*'],
    run: { worksOn: ['shop'], delegateFromInitiator: true },
  }),
];

@Injectable()
@SubjectType('shop')
class Shops {
  load = async (ids) => ids.map((id) => ({ id, displayName: id }));
  roles = async (_actor, shops) => new Map<string, any>(shops.map(({ id }) => [id, 'approver']));
}

@Injectable({ scope: Scope.REQUEST })
class Notepad {
  notes: string[] = [];
  constructor(@Inject(REQUEST) readonly request) {}
}

@Injectable()
class NotingGuard {
  constructor(private readonly pad: Notepad) {}

  canActivate() {
    return this.pad.notes.push(`guard ${this.pad.request.method}`);
  }
}

const signedInOverHttp = {
  canActivate: (context) =>
    context.getType() === 'http' && !!context.switchToHttp().getRequest().user,
};

const scoped = tool('scoped', { effect: 'mutation' });

@Injectable()
class HandWritten {
  constructor(
    private readonly user: CurrentUser,
    private readonly pad: Notepad,
  ) {}

  @Tool(tool('salaries'))
  @Roles('manager')
  @UseGuards(AuthGuard('jwt'), RolesGuard)
  salaries() {
    return { by: this.user.id, isAppUser: this.pad.request.user instanceof AppUser };
  }

  @Undoes('api.customers.create')
  takeBack() {}

  @Tool(tool('raise', { effect: 'mutation', approvalPolicy: secondPair }))
  @Roles('manager')
  @UseGuards(AuthGuard('jwt'), RolesGuard)
  raise() {
    seen.handled.push({ route: 'raise', by: this.user.id });
  }

  @Tool(tool('after-global')) @Roles('manager') @UseGuards(RolesGuard) afterGlobal() {}
  @Tool(tool('hybrid')) @UseGuards(signedInOverHttp) hybrid() {}
  @Tool(tool('for-http'))
  @UseGuards({ canActivate: (context) => context.getType() === 'http' })
  forHttp() {}
  @Tool(tool('by-policy', { policy: 'managers' })) byPolicy() {}

  @Tool(scoped)
  @UseGuards(NotingGuard)
  scoped() {
    return this.pad.notes;
  }

  @Authorizes(scoped)
  authorize() {
    return this.pad.notes.push('authorizer') > 0;
  }

  @Presents(scoped)
  present() {
    return { toolDisplayName: 'Scoped', summary: this.user.id, fields: [] };
  }
}

function useShop(adapter, providers, options = {}) {
  const bench = useBench(
    shop(adapter, {
      options: { agents, routeOnlyGuards: [JwtAuthGuard], ...options },
      providers: [People, Shops, Notepad, HandWritten, CurrentUser, ...providers],
    }),
  );
  beforeEach(() => Object.values(seen).forEach((list) => list.splice(0)));
  const run = async (...steps) => {
    bench.steps.push(...steps);
    await bench.person.client.threads.start({
      agentId: 'helper',
      subjectType: 'shop',
      subjectId: bench.person.id,
      message: 'Go.',
    });
    await bench.host.drain();
  };
  return { bench, run, manager: () => bench.person.withClaims({ role: 'manager' }) };
}

describe.each(['express', 'fastify'])('With @RouteCredentials on %s', (adapter) => {
  const toActor = (user) => ({
    id: user.id,
    permissions: ['assistant', 'admin'],
    claims: { role: user.role.name },
  });
  const { bench, run, manager } = useShop(adapter, [Tokens], {
    auth: { guard: JwtAuthGuard, toActor },
  });
  const approveAsOther = ({ approvalId, proposalHash }) =>
    bench.host.person({ role: 'manager' }).post(`approvals/${approvalId}/decisions`, {
      decision: 'approve',
      expectedProposalHash: proposalHash,
    });

  it("a run calls a route with the provider's credential, and from nobody's address", async () => {
    await run({ calls: [route('whoami'), own('salaries'), own('after-global')] });
    expect(seen.handled).toMatchObject([{ by: bench.person.id, ip: '192.0.2.1' }]);
    expect(seen.handled[0].headers.authorization).not.toContain(bench.person.token);
    expect(bench.told).toMatchObject([
      { data: { headers: { authorization: 'Bearer [redacted]' } } },
      { data: { by: bench.person.id, isAppUser: true } },
      { success: true },
    ]);
  });

  it.each([route('merge'), own('raise')])(
    '$tool runs as who asked, and not as who approved',
    async (call) => {
      const chat = await bench.call(call, { person: manager() });
      expect((await approveAsOther(chat.approval)).status).toBe(200);
      await eventually(() => expect(seen.handled).toMatchObject([{ by: bench.person.id }]));
    },
  );

  it('nothing is proposed for others if the provider has no credential for the person', async () => {
    const person = bench.host.person({ sub: 'gone-last-week', role: 'manager' });
    expect((await bench.call([route('merge'), own('raise')], { person })).approval).toBeUndefined();
    expect(bench.told).toMatchObject([{ success: false }, { success: false }]);
  });

  it('a transactional route whose commit was lost is made again, and counts once', async () => {
    const chat = await bench.call(route('create', { body: { email: 'once@example.com' } }), {
      person: manager(),
    });
    // The connection dies in the first commit, after the route has answered.
    await bench.database.query(`
      CREATE SEQUENCE commits;
      CREATE FUNCTION drop_first() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN
        IF nextval('commits') = 1 THEN PERFORM pg_terminate_backend(pg_backend_pid()); END IF; RETURN NULL; END $$;
      CREATE CONSTRAINT TRIGGER drop_first AFTER INSERT ON customers INITIALLY DEFERRED
        FOR EACH ROW EXECUTE FUNCTION drop_first()`);
    await chat.approve();
    await bench.ageLeases(chat);
    await bench.sweep();
    await eventually(async () => expect((await chat.statuses()).approvals).toEqual(['executed']));

    const [first, second] = seen.handled;
    expect([seen.handled.length, second]).toEqual([2, first]);
    expect(await bench.database.query('SELECT "createdBy" FROM customers')).toEqual([
      { createdBy: bench.person.id },
    ]);
  });

  it('the administration has no limitation to tell', async () => {
    const admin = bench.host.person({ permissions: ['assistant', 'admin'] });
    for (const path of ['admin/tools', 'admin/agents'])
      expect(JSON.stringify((await admin.get(path)).body)).not.toContain('limitation');
  });
});

describe.each(['express', 'fastify'])('Without @RouteCredentials on %s', (adapter) => {
  const { bench, run, manager } = useShop(adapter, []);
  const refusals = () => bench.host.logs.filter((line) => line.includes('was refused by'));

  it('a run is offered no route, and the administration says why', async () => {
    await run({ calls: [route('whoami')] });
    expect(bench.requests[0].offers('api.customers.whoami')).toBe(false);
    expect([bench.told[0].code, seen.middleware]).toEqual(['ai-tool-not-authorized', []]);
    const admin = bench.host.person({ permissions: ['assistant', 'admin'] });
    expect((await admin.get('admin/agents')).body[0].limitation).toMatch(
      /not offered in runs.*@RouteCredentials/,
    );
  });

  it('a card does not promise the undo of a route, which could not run', async () => {
    const creating = route('create', { body: { email: 'undo@example.com' } });
    expect((await bench.call(creating, { person: manager() })).approval.isUndoable).toBe(false);
  });

  it('a tool whose guard needs the request is not proposed for others', async () => {
    expect((await bench.call(own('raise'), { person: manager() })).approval).toBeUndefined();
    expect(refusals().at(-1)).toMatch(/"test.raise".*AuthGuard.*cannot wait for others/);
  });

  it("a tool's Passport and roles guards decide as on a controller", async () => {
    await bench.call([own('salaries'), own('after-global')], { person: manager() });
    expect(bench.told).toMatchObject([
      { data: { by: bench.person.id, isAppUser: true } },
      { success: true },
    ]);
    await bench.call([own('salaries'), own('after-global')]);
    expect(bench.told).toMatchObject([{ success: false }, { success: false }]);
  });

  it('the log names the check that refused, and nothing of the call', async () => {
    await bench.call([own('salaries'), own('by-policy')]);
    expect(refusals().slice(-2)).toEqual([
      'A call of "test.salaries" was refused by RolesGuard.canActivate. Assistant',
      'A call of "test.by-policy" was refused by the policy "managers". Assistant',
    ]);
  });

  it('a guard that knows only HTTP decides as on a route, unless HTTP is all that it asks', async () => {
    await bench.call([own('hybrid'), own('for-http')]);
    expect(bench.told).toMatchObject([{ success: true }, { success: false }]);
  });

  it('each call has request-scoped providers of its own, which its guard, authorizer and handler share', async () => {
    const other = bench.host.person();
    const [first, second] = [
      await bench.call(own('scoped')),
      await bench.call(own('scoped'), { person: other }),
    ];
    expect([first, second].map(({ approval }) => approval.presentation.summary)).toEqual([
      bench.person.id,
      other.id,
    ]);
    await first.approve();
    expect(bench.told).toEqual([{ success: true, data: ['guard POST', 'authorizer'] }]);
  });
});
