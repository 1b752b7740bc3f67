// Which subjects' documents a search may give.
import type { SubjectReference, Subjects } from '../../governance/index.js';
import type { Actor } from '../../platform/index.js';

const SUBJECTS_PER_QUESTION = 500;

/** Gives those of the subjects whose documents may be seen. */
export type Sight = (subjects: readonly SubjectReference[]) => Promise<SubjectReference[]>;

export function subjectOf(document: {
  subjectType: string | null;
  subjectId: string | null;
}): SubjectReference | null {
  const { subjectType: type, subjectId: id } = document;
  return type === null || id === null ? null : { type, id };
}

/** Those on which the actor has a role now. It asks about each once, so make one for each request. */
export function sightOf(actor: Actor, resolvers: Subjects): Sight {
  const answers = new Map<string, Map<string, boolean>>();
  return async (subjects) => {
    for (const type of new Set(subjects.map((subject) => subject.type))) {
      const known = answers.get(type) ?? new Map<string, boolean>();
      answers.set(type, known);
      const open = subjects.filter((subject) => subject.type === type && !known.has(subject.id));
      const ids = [...new Set(open.map(({ id }) => id))];
      while (ids.length > 0) {
        const batch = ids.splice(0, SUBJECTS_PER_QUESTION);
        const standings = await resolvers.standingsOf(actor, type, batch);
        for (const id of batch) known.set(id, standings.has(id));
      }
    }
    return subjects.filter(({ type, id }) => answers.get(type)?.get(id));
  };
}

export function sightOfOnly(own: SubjectReference | undefined): Sight {
  return async (subjects) => subjects.filter(({ type, id }) => type === own?.type && id === own.id);
}

export async function thoseInSight<Document extends Parameters<typeof subjectOf>[0]>(
  sight: Sight,
  documents: readonly Document[],
): Promise<Document[]> {
  const subjects = documents.map(subjectOf);
  const seen = new Set(await sight(subjects.filter((subject) => subject !== null)));
  return documents.filter((_, at) => !subjects[at] || seen.has(subjects[at]));
}
