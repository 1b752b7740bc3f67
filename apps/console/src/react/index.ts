export { ApprovalCard } from './approval-card';
export { AssistantProvider } from './assistant-provider';
export { useAssistant } from './use-assistant';
export { useAttachedFiles } from './use-attached-files';
export { useConversation } from './use-conversation';
export { useInbox } from './use-inbox';
export { useOpenProposals } from './use-open-proposals';
export { usePageActions } from './use-page-actions';
