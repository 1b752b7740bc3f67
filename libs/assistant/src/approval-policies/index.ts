export { type ApprovalPolicy, defineApprovalPolicy } from './approval-policy.js';
