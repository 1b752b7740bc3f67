import { Injectable } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import {
  ActorDirectory,
  AssistantPrivacy,
  defineApprovalPolicy,
  SubjectType,
  Undoes,
} from 'nest-assistant';
import pg from 'pg';
import { Column, Entity, JoinColumn, ManyToOne, PrimaryColumn } from 'typeorm';
import { z } from 'zod';
import { linesOf } from './fixtures/stock.js';
import { useBench } from './fixtures/tool-bench.js';
import { mutationTool } from './fixtures/tool-stub.js';

@Entity('sites')
class BuildingSite {
  @PrimaryColumn('text') id!: string;
  @Column('text', { unique: true }) slug!: string;
  @Column('text') text!: string;
}

@Entity('jobs')
class Job {
  @PrimaryColumn('int') id!: number;
  @ManyToOne(() => BuildingSite) @JoinColumn({ name: 'place' }) place!: BuildingSite;
  @Column('text') text!: string;
}

@Entity('remarks')
class Remark {
  @PrimaryColumn('int') id!: number;
  @ManyToOne(() => Job, { onDelete: 'CASCADE' }) @JoinColumn({ name: 'job' }) job!: Job;
  @Column('text') text!: string;
}

@Entity('signs')
class Sign {
  @PrimaryColumn('int') id!: number;
  @ManyToOne(() => BuildingSite, { createForeignKeyConstraints: false })
  @JoinColumn({ name: 'site_id', referencedColumnName: 'slug' })
  site!: BuildingSite;
  @Column('text') text!: string;
}

@Entity('bills')
class Bill {
  @PrimaryColumn('int') id!: number;
  @Column('text', { nullable: true }) siteId!: string;
  @Column('text', { nullable: true }) tenantId!: string;
  @Column('text') text!: string;
}

const ROWS = `TRUNCATE sites, jobs, remarks, signs, bills;
  INSERT INTO sites (id, slug, text) VALUES ('ours', 'o', 'open'), ('theirs', 't', 'secret');
  INSERT INTO jobs (id, place, text) VALUES (1, 'ours', 'open'), (2, 'theirs', 'secret');
  INSERT INTO remarks (id, job, text) VALUES (1, 1, 'open'), (2, 2, 'secret');
  INSERT INTO signs (id, site_id, text) VALUES (1, 'o', 'open'), (2, 't', 'secret');
  INSERT INTO bills (id, "siteId", "tenantId", text) VALUES (1, 'ours', NULL, 'open'),
    (2, 'theirs', NULL, 'secret'), (3, NULL, 'north', 'open'), (4, NULL, 'south', 'secret')`;

@Injectable()
@SubjectType('site', { entity: BuildingSite })
class Sites {
  load(ids) {
    return ids.map((id) => ({ id, displayName: id }));
  }
  roles({ permissions }) {
    const roles = new Map<string, any>([['ours', 'approver']]);
    return permissions.includes('everywhere') ? roles.set('theirs', 'reader') : roles;
  }
}

@Injectable()
class Undoing {
  @Undoes('test.on-site') undo() {}
}

@Injectable()
@ActorDirectory()
class Everyone {
  find(id) {
    return { id, tenantId: 'north', permissions: ['assistant', 'everywhere'] };
  }
}

const REHEARSED = { execution: 'transactional', preview: 'rehearsal' };
const onSite = mutationTool('test.on-site', {
  ...REHEARSED,
  subject: () => ({ type: 'site', id: 'ours' }),
});
const anywhere = mutationTool('test.anywhere', REHEARSED);
const approvalPolicy = defineApprovalPolicy({
  id: 'two',
  quorum: 2,
  approvers: [{ policy: 'app.assistant.access' }],
});
const forOthers = mutationTool('test.for-others', {
  ...REHEARSED,
  approvalPolicy,
  input: z.object({ siteId: z.string() }),
});
const onSiteForOthers = mutationTool('test.on-site-for-others', {
  ...REHEARSED,
  approvalPolicy,
  subject: () => ({ type: 'site', id: 'ours' }),
});

const bench = useBench({
  tools: [onSite, anywhere, forOthers, onSiteForOthers],
  providers: [Sites, Undoing, Everyone],
  prepare: ({ url }) => {
    const entities = [BuildingSite, Job, Remark, Sign, Bill];
    const source = { type: 'postgres' as const, driver: pg, url, entities, synchronize: true };
    return { imports: [TypeOrmModule.forRoot(source)] };
  },
});
beforeEach(() => bench.database.query(ROWS));

function propose(statement: string, tool = onSite, { rights = [] as string[], input = {} } = {}) {
  tool.handle = async (_input, { tx }) => void (await tx.query(statement));
  return bench.call(tool.with(input), {
    person: bench.host.person({ tenant_id: 'north', permissions: ['assistant', ...rights] }),
  });
}

const copiesOfSecret = async () => {
  const [{ count }] = await bench.database.query(`SELECT count(*) FROM (
    SELECT t::text FROM nhai.tool_calls t UNION ALL SELECT t::text FROM nhai.proposals t) stored (text)
    WHERE text LIKE '%secret%'`);
  return Number(count);
};

it.each([
  ['is another subject', 'sites', 'true', 'Building site'],
  ['has a foreign key to another subject', 'jobs', 'true', 'Job'],
  ['belongs to a row of another subject', 'remarks', 'true', 'Remark'],
  ['refers to another column of another subject', 'signs', 'true', 'Sign'],
  ['names another subject in a plain column', 'bills', 'id < 3', 'Bill'],
  ["is another tenant's", 'bills', 'id > 2', 'Bill'],
])('only counts a row that %s, and binds it', async (_name, table, where, name) => {
  const chat = await propose(`UPDATE ${table} SET text = 'new' WHERE ${where}`);
  expect(linesOf(chat.approval.changes)).toEqual([
    expect.stringContaining('[Text: open > new]'),
    `update 1 × ${name} []`,
  ]);
  expect(await copiesOfSecret()).toBe(0);
  await bench.database.query(`UPDATE ${table} SET text = 'moved' WHERE text = 'secret'`);
  await chat.approve();
  expect(bench.told[0].code).toBe('assistant-approval-stale');
});

it.each([
  [
    'rows whose parent is deleted with them',
    'DELETE FROM jobs',
    ['Job: 1', 'Remark: 1', '1 × Job', '1 × Remark'],
  ],
  ['a row that moves here', "UPDATE jobs SET place = 'ours' WHERE id = 2", ['1 × Job']],
  ['a row that moves away', 'UPDATE remarks SET job = 2 WHERE id = 1', ['1 × Remark']],
  [
    'a new subject with its rows',
    `INSERT INTO sites (id, slug, text) VALUES ('new', 'n', '');
     INSERT INTO jobs (id, place, text) VALUES (3, 'new', '')`,
    ['Job', 'Building site'],
  ],
])('knows the owner of %s', async (_name, statement, labels) => {
  const { approval } = await propose(statement);
  expect(approval.changes.map(({ label }) => label)).toEqual(labels);
});

const BILLS = "UPDATE bills SET text = 'new'";
const labelsOf = ({ approval }) => approval.changes.map(({ label }) => label);
const rights = ['everywhere'];

it.each([
  ['names a subject', onSite],
  ['names none', anywhere],
])(
  "shows a chat's only reader the subjects of their roles, for a tool that %s",
  async (_name, tool) => {
    expect(labelsOf(await propose(BILLS, tool))).toEqual(['Bill: 1', 'Bill: 3', '2 × Bill']);
    expect(labelsOf(await propose(BILLS, tool, { rights }))).toEqual([
      'Bill: 1',
      'Bill: 2',
      'Bill: 3',
      '1 × Bill',
    ]);
    await bench.host.app
      .get(AssistantPrivacy)
      .eraseSubject({ type: 'site', id: 'theirs' }, { tenantId: 'north' });
    expect(await copiesOfSecret()).toBe(0);
  },
);

it('shows other approvers only the subject that the call is about, or that its arguments name', async () => {
  const ours = ['Bill: 1', 'Bill: 3', '2 × Bill'];
  expect(labelsOf(await propose(BILLS, onSiteForOthers, { rights }))).toEqual(ours);
  expect(labelsOf(await propose(BILLS, forOthers, { rights, input: { siteId: 'ours' } }))).toEqual(
    ours,
  );
  expect(labelsOf(await propose(BILLS, forOthers, { input: { siteId: 'theirs' } }))).toEqual([
    'Bill: 3',
    '3 × Bill',
  ]);
});

it('shows an editor no subject that only their edit names', async () => {
  const { approval } = await propose(BILLS, forOthers, { rights, input: { siteId: 'ours' } });
  const editor = bench.host.person({ tenant_id: 'north' });
  const edit = { decision: 'approve', arguments: { siteId: 'theirs' } } as const;
  const edited = await editor.client.approvals.decide(approval, edit);
  expect(labelsOf({ approval: edited })).toEqual(['Bill: 3', '3 × Bill']);
});

it('erases with another subject what was kept of it for an undo', async () => {
  const chat = await propose("UPDATE remarks SET text = 'new'");
  await chat.approve();
  expect(JSON.stringify(await chat.reload())).not.toContain('secret');
  const privacy = bench.host.app.get(AssistantPrivacy);
  await privacy.eraseSubject({ type: 'site', id: 'elsewhere' }, { tenantId: 'north' });
  expect(await copiesOfSecret()).toBe(1);
  await privacy.eraseSubject({ type: 'site', id: 'theirs' }, { tenantId: 'north' });
  expect(await copiesOfSecret()).toBe(0);
});
