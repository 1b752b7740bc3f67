export { ApproverCandidates } from './approver-candidates.decorator.js';
export { type Division, DivisionDirectory } from './division-directory.decorator.js';
export type { Member, Role, Scope, Subject, SubjectReference, SubjectResolver } from './subject.js';
export { SubjectType } from './subject-type.decorator.js';
