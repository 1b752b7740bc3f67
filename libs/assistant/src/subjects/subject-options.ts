export interface SubjectOptions {}
