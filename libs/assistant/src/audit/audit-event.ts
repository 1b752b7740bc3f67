export type { AuditDetails, AuditEvent, AuditEventType } from '../core/wire.js';
