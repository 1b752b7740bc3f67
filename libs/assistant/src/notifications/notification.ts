export type NotificationKind =
  'proposal-waiting' | 'proposal-closed' | 'outcome-unknown' | 'application-message';

/** What a notification is about. There is no field in which content would fit. */
export interface NotificationIds {
  agentId?: string;
  conversationId?: string;
  approvalId?: string;
  invocationId?: string;
  messageId?: string;
}

export interface NewNotification extends NotificationIds {
  kind: NotificationKind;
  /** `''` for none. */
  tenantId: string;
  recipientIds: readonly string[];
}

export interface AssistantNotification extends NotificationIds {
  /** The same each time that the notification is delivered. */
  id: string;
  /** Later releases add kinds. */
  kind: NotificationKind | (string & {});
  at: string;
  tenantId: string | null;
  recipientIds: string[];
}
