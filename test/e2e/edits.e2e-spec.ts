import { useBench } from './fixtures/tool-bench.js';
import { refusalOf } from './fixtures/tool-chat.js';
import { aboutProject, useProjects } from './fixtures/tool-projects.js';
import { mutationTool } from './fixtures/tool-stub.js';

const { projects, Resolver } = useProjects();
const note = mutationTool('test.note', { ...aboutProject, presenter: {} });
const bench = useBench({ tools: [note], providers: [Resolver] });
const original = { projectId: 'roof', text: 'original' };
const edited = { projectId: 'roof', text: 'edited' };

describe('An edit before approving', () => {
  let chat;
  beforeEach(async () => {
    projects.set('roof', { role: 'participant' }).set('cellar', { role: 'participant' });
    chat = await bench.call(note.with(original));
  });

  it('supersedes the proposal with one that has its own id, hash and card', async () => {
    await chat.approve({ arguments: edited });
    const [first, second] = await chat.parts('approval');
    expect(first).toMatchObject({ ...chat.approval, status: 'superseded' });
    expect(second).toMatchObject({
      status: 'executed',
      arguments: edited,
      presentation: { summary: 'edited' },
    });
    expect(second.approvalId).not.toBe(first.approvalId);
    expect(second.proposalHash).not.toBe(first.proposalHash);
    expect(note.inputs).toEqual([edited]);
    expect(refusalOf(await chat.approve())).toBe('409 assistant-approval-not-pending');
  });

  it('tells the model what really ran, in this turn and in later ones', async () => {
    await chat.approve({ arguments: edited });
    expect(bench.told).toMatchObject([{ success: true }]);
    expect(JSON.stringify(bench.told)).toContain(JSON.stringify(edited));
    await chat.send();
    const summary = bench.requests.at(-1).messages[1].text;
    expect(summary).toContain('edited');
    expect(summary).not.toContain('original');
  });

  it.each([
    ['is not valid', { projectId: 'roof', text: 7 }],
    ['is empty', {}],
    ['is over 64 KB', { projectId: 'roof', text: 'x'.repeat(70_000) }],
    ['names another subject, even one that the person may change', { projectId: 'cellar' }],
    ['names a subject that does not exist', { projectId: 'moon' }],
    ['fails authorization', { projectId: 'roof', text: 'forbidden' }],
  ])('leaves the original pending when it %s', async (_name, given) => {
    note.authorize = ({ text }) => text !== 'forbidden';
    expect(refusalOf(await chat.approve({ arguments: given }))).toBe('400 assistant-validation');
    expect(await chat.parts('approval')).toEqual([{ type: 'approval', ...chat.approval }]);
    await chat.approve();
    expect(note.inputs).toEqual([original]);
  });

  it('is refused to a person whose role was lowered', async () => {
    projects.set('roof', { role: 'reader' });
    expect(refusalOf(await chat.approve({ arguments: edited }))).toBe('400 assistant-validation');
    expect(note.runs).toEqual([]);
  });

  it('has the schema of the tool for a form, while it can be decided', async () => {
    const input = () => chat.person.get(`approvals/${chat.approval.approvalId}/input`);
    expect((await input()).body.schema.properties).toMatchObject({ text: { type: 'string' } });
    await chat.approve();
    expect((await input()).body).toEqual({ schema: null });
  });

  it('needs the hash of the original', async () => {
    const refused = await chat.approve({ arguments: edited, expectedProposalHash: 'other' });
    expect(refusalOf(refused)).toBe('409 assistant-proposal-hash-mismatch');
  });

  it('runs the call once when it changes nothing', async () => {
    await chat.approve({ arguments: { text: 'original', projectId: 'roof' } });
    expect(note.inputs).toEqual([original]);
  });

  it('counts once among other edits and a plain approval', async () => {
    const choices = [edited, { ...edited, text: 'other' }, undefined];
    const answers = await Promise.all(choices.map((given) => chat.approve({ arguments: given })));
    const statuses = answers.map(({ status }) => status);
    expect(statuses.toSorted()).toEqual([200, 409, 409]);
    expect(note.inputs).toEqual([choices[statuses.indexOf(200)] ?? original]);
  });
});
