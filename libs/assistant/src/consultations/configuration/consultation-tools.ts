import { z } from 'zod';
import type { Agent } from '../../agents/index.js';
import type { Languages } from '../../platform/index.js';
import type { CatalogTool, SuppliedTool } from '../../tools/index.js';
import type { ConsultationSettings } from '../../wire.js';

type Kind = NonNullable<CatalogTool['consulted']>['kind'];

export interface ConsultationInput {
  subjectId: string;
  question?: string;
  message?: string;
}

function kindsOf({ allowRequests }: { allowRequests: boolean }): Kind[] {
  return allowRequests ? ['consult', 'request'] : ['consult'];
}

function consultationToolId(kind: Kind, agentId: string, subjectType: string): string {
  return `assistant.${kind}.${agentId}.${subjectType}`;
}

export function toolIdsOf(
  agentId: string,
  given: { subjectType: string; allowRequests: boolean },
): string[] {
  return kindsOf(given).map((kind) => consultationToolId(kind, agentId, given.subjectType));
}

export function toolsOf(
  agent: Agent,
  consultation: ConsultationSettings & { subjectType: string; dataVersion: number | null },
  maxChars: number,
  languages: Languages,
): SuppliedTool[] {
  const { subjectType, policy, allowMcp, dataVersion } = consultation;
  const { id: agentId, displayName: name } = agent;
  const subjectId = z.string().min(1).max(256).describe(`The id of the ${subjectType}.`);
  const text = z.string().trim().min(1).max(maxChars);
  const about = agent.description ? ` ${agent.description}` : '';
  const texts = {
    consult: {
      displayName: languages.inEach(({ agents }) => agents.consult(name)),
      description: `Ask the agent "${name}" about one ${subjectType}, and get its answer. It sees only your question, and may propose a change.${about}`,
      input: z.object({ subjectId, question: text }),
    },
    request: {
      displayName: languages.inEach(({ agents }) => agents.putToWork(name)),
      description: `Start the agent "${name}" on one ${subjectType}, in the background. You get a receipt and no answer. Everyone who reads the ${subjectType} sees your message.${about}`,
      input: z.object({ subjectId, message: text }),
    },
  };
  return kindsOf(consultation).map((kind) => {
    const policies = [
      ...agent.requiredPolicies,
      ...agent.viewPolicies,
      ...(kind === 'request' ? agent.runPolicies : []),
      ...(policy === null ? [] : [policy]),
    ];
    return {
      definition: {
        id: consultationToolId(kind, agentId, subjectType),
        version: dataVersion ?? 1,
        ...texts[kind],
        effect: 'read-only',
        exposure: allowMcp ? ['agent', 'mcp'] : ['agent'],
      },
      consulted: { kind, agentId, subjectType, policies, dataVersion },
      checks: [],
      handle: () => undefined,
    };
  });
}
