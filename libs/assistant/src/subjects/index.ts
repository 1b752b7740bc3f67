export type { Role, Scope, Subject, SubjectResolver } from './subject.js';
export { SubjectType } from './subject-type.decorator.js';
