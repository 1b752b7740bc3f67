import type { AgentConfiguration } from 'nest-assistant';
import type { AssistantClient, FeedbackRequest, Proposal } from 'nest-assistant/client';
import type { Cast } from './cast.js';
import { DELTA, ECHO } from './sample-projects.repository.js';

interface Episode {
  projectId: string;
  news: 'issue' | 'build';
  title: string;
  /** Feedback stands for a rejection. Without a verdict the proposal stays open. */
  verdict?: 'approve' | Required<FeedbackRequest>;
}

const FIRST_VERSION: Episode[] = [
  {
    projectId: DELTA.id,
    news: 'issue',
    title: 'a typo on the sign-in page',
    verdict: { category: 'not-needed', text: 'A typo is no reason to stop a project.' },
  },
  { projectId: ECHO.id, news: 'build', title: 'the linter timed out', verdict: 'approve' },
  {
    projectId: DELTA.id,
    news: 'build',
    title: 'a test of the export',
    verdict: { category: 'already-done', text: 'That test was mended this morning.' },
  },
  {
    projectId: ECHO.id,
    news: 'issue',
    title: 'the search is slow',
    verdict: { category: 'not-now', text: 'We will look at it after the release.' },
  },
];

const SECOND_VERSION: Episode[] = [
  { projectId: DELTA.id, news: 'build', title: 'a certificate expired', verdict: 'approve' },
  { projectId: ECHO.id, news: 'issue', title: 'invoices are sent twice', verdict: 'approve' },
  {
    projectId: DELTA.id,
    news: 'issue',
    title: 'the logo is blurred',
    verdict: { category: 'not-needed', text: 'This is cosmetic.' },
  },
];

const STILL_OPEN: Episode[] = [
  { projectId: DELTA.id, news: 'issue', title: 'payments fail at the checkout' },
  { projectId: ECHO.id, news: 'build', title: 'the nightly import' },
];

const ADMIN = { id: 'admin' };

/** Triage under two sets of instructions, with what people made of its proposals, and a digest. */
export async function playThreads(cast: Cast, agents: AgentConfiguration): Promise<void> {
  const deputy = await cast.as('deputy');
  for (const episode of FIRST_VERSION) await play(cast, deputy, episode);
  await withOtherInstructions(agents, async () => {
    for (const episode of SECOND_VERSION) await play(cast, deputy, episode);
  });
  for (const episode of STILL_OPEN) await play(cast, deputy, episode);

  const client = await cast.as('admin');
  const replay = await client.admin.feedback.startReplay('triage');
  await client.threads.start({
    agentId: 'digest',
    subjectType: 'nh-system',
    subjectId: 'global',
    message: "Sample: write today's digest.",
  });
  await cast.waitFor(async () => {
    const { status } = await client.admin.feedback.getReplay('triage', replay.id);
    const { agents } = await client.subjects.work('nh-system', 'global');
    return status === 'completed' && !agents.some(({ activeRun }) => activeRun);
  });
}

/** The override is dropped again, or it would hide what a newcomer changes in the agent's code. */
async function withOtherInstructions(agents: AgentConfiguration, work: () => Promise<void>) {
  const triage = (await agents.listAgents()).find(({ id }) => id === 'triage');
  // What an administrator has saved is not the sample's to replace.
  if (!triage || triage.isOverridden) return work();
  const instructions = `${triage.instructions}\nSample change: a cosmetic issue never stops a project.`;
  const change = { instructions, expectedVersion: triage.version };
  const { version } = await agents.saveAgent(triage.id, change, ADMIN);
  try {
    await work();
  } finally {
    await agents.resetAgent(triage.id, { expectedVersion: version }, ADMIN);
  }
}

async function play(cast: Cast, approver: AssistantClient, episode: Episode): Promise<void> {
  const { projectId, news, verdict } = episode;
  const title = `${episode.title} (sample)`;
  if (news === 'issue') await cast.reportIssue('member', projectId, title);
  else await cast.failBuild(projectId, title);

  const proposal = await cast.waitFor(async () => (await openWork(approver, projectId))?.[0]);
  if (verdict === undefined) return;
  if (verdict === 'approve') {
    await approver.approvals.decide(proposal, { decision: 'approve' });
  } else {
    const text = `Sample: ${verdict.text}`;
    await approver.approvals.decide(proposal, { decision: 'reject', reason: text });
    await approver.approvals.giveFeedback(proposal.approvalId, { ...verdict, text });
  }
  await cast.waitFor(async () => (await openWork(approver, projectId))?.length === 0);
}

/** Triage's open proposals, or nothing while it is still running. */
async function openWork(
  client: AssistantClient,
  projectId: string,
): Promise<Proposal[] | undefined> {
  const { agents } = await client.subjects.work('project', projectId);
  const triage = agents.find(({ agentId }) => agentId === 'triage');
  return triage?.activeRun ? undefined : triage?.proposals;
}
