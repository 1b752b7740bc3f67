// How a call appears outside its row: in previews, hashes, audit events, notices and traces.
import type { Notifications } from '../../governance/index.js';
import { abbreviate, type Cause, cut, hashJson, traced } from '../../platform/index.js';
import type { AuditDetails, ToolCallPart } from '../../wire.js';
import type { CatalogTool } from '../catalog/tool-source.js';
import type { Classification } from '../definition/tool-definition.js';
import type { ConsultationFacts, ToolCall } from '../store/tables.js';
import { INTERRUPTED, type ToolOutcome } from './tool-outcome.js';

export const MAX_PREVIEW_CHARS = 2000;
export const REDACTED = '[redacted]';
const OWN_CODE = /^(ai-tool|assistant)(-[a-z]+)+$/;

/** Enough of a call to show it. `arguments` and `result` may be cut, but not below a preview. */
export type ShownCall = Pick<
  ToolCall,
  | 'id'
  | 'toolId'
  | 'toolVersion'
  | 'displayName'
  | 'classification'
  | 'arguments'
  | 'grantSource'
  | 'status'
  | 'resultCode'
  | 'result'
  | 'display'
>;

export function isSensitive(classification: Classification): boolean {
  return classification === 'confidential' || classification === 'restricted';
}

export function preview(
  text: string,
  classification: Classification,
  maxChars = MAX_PREVIEW_CHARS,
): string {
  return isSensitive(classification) ? REDACTED : abbreviate(text, maxChars);
}

/** The result of a call that succeeded is JSON, and stays JSON when it is shortened. */
function resultPreviewOf({ result, status, classification }: ShownCall): string | null {
  if (result === null) return null;
  const isCutJson = status === 'succeeded' && result.length > MAX_PREVIEW_CHARS;
  if (!isCutJson || isSensitive(classification)) return preview(result, classification);
  let start = cut(result, MAX_PREVIEW_CHARS);
  for (;;) {
    const json = JSON.stringify({ truncated: true, start });
    const excess = json.length - MAX_PREVIEW_CHARS;
    if (excess <= 0) return json;
    // Escaping makes at most two characters of each one in JSON text.
    start = cut(start, start.length - Math.ceil(excess / 2));
  }
}

/** The stream and a reload both show a call through this, so they cannot differ. */
export function toToolCallPart(call: ShownCall): ToolCallPart {
  const { toolId, toolVersion, displayName, status, resultCode, classification } = call;
  return {
    type: 'tool-call',
    invocationId: call.id,
    toolId,
    toolVersion,
    displayName,
    argumentsPreview: preview(call.arguments, classification),
    status,
    resultPreview: resultPreviewOf(call),
    resultCode,
    ...(call.display && { display: JSON.parse(call.display) as unknown }),
    grantSource: call.grantSource ?? undefined,
  };
}

/** What a person approves: this call, by this agent under these instructions, for this actor. */
export function proposalHashOf(call: ToolCall): string {
  const { toolId, toolVersion, agentId, agentVersion, actorId, accountableOwnerId, tenantId } =
    call;
  return hashJson({
    toolId,
    toolVersion,
    arguments: JSON.parse(call.arguments) as unknown,
    agentId,
    agentVersion,
    actorId,
    accountableOwnerId,
    tenantId,
    instructionHash: call.instructions.hash,
    // Absent from an ordinary call, whose hash is then the same in every release.
    preview: call.preview ?? undefined,
    undoOf: call.undoOf ?? undefined,
  });
}

/** The same for two calls that ask the same of the same tool. */
export function fingerprintOf(call: Pick<ToolCall, 'toolId' | 'arguments'>): string {
  return hashJson({ toolId: call.toolId, arguments: JSON.parse(call.arguments) as unknown });
}

export function auditDetailsOf(call: ToolCall): AuditDetails {
  return {
    agentVersion: call.agentVersion,
    instructions: call.instructions,
    conversationId: call.conversationId ?? undefined,
    turnId: call.turnId ?? undefined,
    runId: call.thread?.runId ?? undefined,
    invocationId: call.id,
    grantSource: call.grantSource ?? undefined,
    // The name of a tool that does not exist is the model's own text.
    toolId: call.toolVersion === 0 ? undefined : call.toolId,
    toolVersion: call.toolVersion,
    approvalId: call.approvalId ?? undefined,
    ...(call.thread?.consultation && consultationDetailsOf(call.thread.consultation)),
  };
}

export function endDetailsOf(call: ToolCall, { status, resultCode }: ToolOutcome): AuditDetails {
  return { ...auditDetailsOf(call), status, code: resultCode ?? undefined };
}

export function consultationDetailsOf({ id, dataVersion, route }: ConsultationFacts): AuditDetails {
  return {
    consultationId: id,
    source: dataVersion === null ? 'code' : 'data',
    dataVersion: dataVersion ?? undefined,
    route,
  };
}

type Notice = Parameters<Notifications['send']>[0];

/** For the people behind the call, and those who were asked to decide it. */
export function noticeOf(kind: Notice['kind'], call: ToolCall): Notice {
  const isPrivate = call.thread === null && call.isDeferred;
  return {
    kind,
    tenantId: call.tenantId,
    recipientIds: [...(call.thread?.initiatorIds ?? [call.actorId]), ...(call.approverIds ?? [])],
    agentId: call.agentId,
    conversationId: isPrivate
      ? undefined
      : (call.thread?.consultation?.chatId ?? call.conversationId ?? undefined),
    runId: call.thread?.runId ?? undefined,
    approvalId: call.approvalId ?? undefined,
    invocationId: call.id,
  };
}

/** The run or person behind a call. It comes from the stored call, so it is the same on any node and however late the call is approved. */
export function causeOf({ thread, actorId, tenantId }: ToolCall): Cause {
  const runId = thread?.runId ?? thread?.consultation?.askingRunId;
  if (runId !== undefined) return { runId };
  const id = thread?.consultation?.askerId ?? thread?.initiatorIds[0] ?? actorId;
  return { person: { id, tenantId } };
}

/**
 * Without a `tool`, the call's name is the model's invention, and so is content. `work` gives no
 * outcome when the call goes on elsewhere.
 */
export function traceCall<Result extends ToolOutcome | 'waiting' | undefined>(
  call: ToolCall,
  tool: CatalogTool | undefined,
  work: () => Promise<Result>,
): Promise<Result> {
  return traced(
    {
      name: tool ? `execute_tool ${tool.id}` : 'execute_tool',
      duration: 'toolDuration',
      labels: {
        'gen_ai.operation.name': 'execute_tool',
        'gen_ai.agent.name': call.agentId,
        'gen_ai.tool.name': tool?.id ?? '_OTHER',
        'gen_ai.tool.type': 'function',
      },
      details: {
        'gen_ai.tool.call.id': call.id,
        'gen_ai.conversation.id': call.conversationId ?? undefined,
        'nest_assistant.channel': call.channel,
        'nest_assistant.approval.id': call.approvalId ?? undefined,
      },
    },
    work,
    (result) => (typeof result === 'object' ? { errorType: errorTypeOf(result) } : {}),
  );
}

function errorTypeOf({ status, resultCode }: ToolOutcome): string | undefined {
  if (status === 'succeeded' || resultCode === INTERRUPTED.resultCode) return undefined;
  // A tool's own code is free text.
  return resultCode !== null && OWN_CODE.test(resultCode) ? resultCode : 'ai-tool-failed';
}
