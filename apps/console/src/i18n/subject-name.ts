import type { Texts } from './texts';

interface Subject {
  subjectType?: string | null;
  subjectId?: string | null;
  subjectDisplayName?: string | null;
}

/** The host names its subjects. The application as a whole is the library's, which stores its name in English. */
export function subjectNameOf(subject: Subject, texts: Texts): string | undefined {
  const isApplication = subject.subjectType === 'nh-system' && subject.subjectId === 'global';
  return isApplication ? texts.application.name : (subject.subjectDisplayName ?? undefined);
}
