import type { Drafts } from '../state/drafts';

export const reasonDraftKey = (approvalId: string) => `reason.${approvalId}`;
export const editDraftKey = (approvalId: string) => `edit.${approvalId}`;

export function hasUnsentEdit(drafts: Drafts, approvalId: string): boolean {
  return drafts.get(editDraftKey(approvalId)) !== '';
}

export function forgetDecisionDrafts(drafts: Drafts, approvalId: string): void {
  drafts.set(reasonDraftKey(approvalId), '');
  drafts.set(editDraftKey(approvalId), '');
}
