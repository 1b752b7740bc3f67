import {
  type AgentDefinition,
  defineAgent,
  defineApprovalPolicy,
  onEvent,
  onWebhook,
} from 'nest-assistant';
import { z } from 'zod';
import { issueReported } from '../projects/project.events.js';
import { addNote, getProject, projectOf, setStatus } from '../projects/project.tool-definitions.js';

const secondPairOfEyes = defineApprovalPolicy({
  id: 'second-pair-of-eyes',
  approvers: [{ role: 'approver' }],
  fourEyes: true,
});

export function triage(webhookSecret: string): AgentDefinition {
  return defineAgent({
    id: 'triage',
    version: 1,
    displayName: 'Triage',
    description: 'Looks at issues and failed builds, and proposes what to do with the project.',
    instructions: `You hear of a project's issues and failed builds. Read the project first.
For an issue, propose to put an active project on hold, or to reopen one that is done.
Otherwise propose a short note.
End with one sentence on what you proposed, and why.`,
    tools: [getProject, addNote, setStatus],
    run: {
      worksOn: ['project'],
      accountability: { kind: 'agent' },
      grants: [{ tool: getProject }, { tool: addNote }, { tool: setStatus }],
      approvalPolicyByTool: { [setStatus.id]: secondPairOfEyes },
      consultations: [
        {
          subjectType: 'project',
          allowRequests: true,
          allowMcp: true,
          routes: ['asker-decides', 'subject-agent-rights'],
        },
      ],
      triggers: [
        onEvent(issueReported, {
          id: 'issue-reported',
          message: ({ title }) => `An issue was reported: ${title}`,
        }),
        onWebhook({
          id: 'ci-failed',
          secret: webhookSecret,
          body: z.object({ projectId: z.string(), title: z.string() }),
          subject: projectOf,
          message: ({ title }) => `A build failed: ${title}`,
        }),
      ],
    },
  });
}
