export type { SubjectSet } from '../subjects/subject-sets.js';
