import { agentChangeSchema, newAgentSchema } from './admin/agents/agent-input.schema.js';
import { AuditQueryDto } from './admin/reports/reports.dto.js';
import { RunDto } from './ag-ui/run-input.js';
import { PreferencesDto } from './agents/preferences/preferences.dto.js';
import { DecisionDto } from './approvals/decision.dto.js';
import * as chat from './chat/chat.dto.js';
import { PageDto } from './core/http/page.dto.js';
import type { Limits } from './core/options/limits.js';
import * as feedback from './feedback/feedback.dto.js';
import { BulkDecisionDto, InboxQueryDto, ResolveDto, SummaryDto } from './inbox/inbox.dto.js';
import { AuthorizeDto } from './mcp-client/oauth/connections.dto.js';
import * as mcp from './mcp-client/servers/server-input.schema.js';
import { PushEndpointDto, PushSubscriptionDto } from './notifications/push-subscription.dto.js';
import { type InputLimits, limitsOf } from './openapi/input-limits.js';
import { replayRequestSchema } from './replays/replay-starts.service.js';
import { SubjectSearchDto } from './subjects/subject-search.dto.js';

/** For OpenAPI: which validator holds the limits of which route. */
export function routeLimits({ maxMessageChars }: Limits): InputLimits {
  const message = { maxLength: maxMessageChars };
  return {
    'GET conversations': limitsOf(chat.ListConversationsDto),
    'POST conversations': limitsOf(chat.CreateConversationDto),
    'GET conversations/:id': limitsOf(chat.GetConversationDto),
    'PATCH conversations/:id': limitsOf(chat.RenameConversationDto),
    'POST conversations/:id/messages': {
      properties: { ...limitsOf(chat.SendMessageDto).properties, text: message },
    },
    'POST conversations/:id/approvals/:approvalId/decide': limitsOf(chat.StreamedDecisionDto),
    'PUT preferences': limitsOf(PreferencesDto),
    'PUT push-subscriptions': limitsOf(PushSubscriptionDto),
    'DELETE push-subscriptions': limitsOf(PushEndpointDto),
    'GET approvals/inbox': limitsOf(InboxQueryDto),
    'POST approvals/:id/decisions': limitsOf(DecisionDto),
    'POST approvals/decisions': limitsOf(BulkDecisionDto),
    'POST approvals/:id/resolve': limitsOf(ResolveDto),
    'PUT approvals/:id/feedback': limitsOf(feedback.FeedbackDto),
    'POST approvals/feedback': limitsOf(feedback.BulkFeedbackDto),
    'POST threads/start': { properties: { message } },
    'GET threads/:id/proposals': limitsOf(PageDto),
    'GET threads/:id/runs': limitsOf(PageDto),
    'GET threads/:id/consultations': limitsOf(PageDto),
    'GET subjects/:type/search': limitsOf(SubjectSearchDto),
    'POST subjects/:type/summary': limitsOf(SummaryDto),
    'POST ag-ui/:agentId': limitsOf(RunDto),
    'POST mcp-connections/:serverId/authorize': limitsOf(AuthorizeDto),
    'GET admin/audit': limitsOf(AuditQueryDto),
    'POST admin/agents': limitsOf(newAgentSchema),
    'PUT admin/agents/:id': limitsOf(agentChangeSchema),
    'GET admin/agents/:id/feedback': limitsOf(feedback.FeedbackQueryDto),
    'GET admin/agents/:id/feedback/summary': limitsOf(feedback.FeedbackQueryDto),
    'GET admin/agents/:id/feedback/export': limitsOf(feedback.ExportQueryDto),
    'POST admin/agents/:id/replays': limitsOf(replayRequestSchema),
    'POST admin/mcp-servers': limitsOf(mcp.newServerSchema),
    'PUT admin/mcp-servers/:id': limitsOf(mcp.serverChangeSchema),
    'PUT admin/mcp-servers/:id/tools/:remoteName': limitsOf(mcp.toolChangeSchema),
    'POST admin/mcp-servers/:id/connection/authorize': limitsOf(AuthorizeDto),
  };
}
