import type { FieldError } from 'nest-assistant/client';
import { fieldErrorsOf } from '../../ui/field';

/**
 * The errors of one place in the run settings, such as `schedules[0].cron`. A refusal lists its
 * reasons under `run` as a whole, and only its message names the places, each at the start of a clause.
 */
export function runErrorsOf(error: Error | null, place: string): FieldError[] {
  const reasons = fieldErrorsOf(error).run ?? [];
  const clauses = error?.message.split(/[:;] /) ?? [];
  if (!clauses.some((clause) => clause.startsWith(`run.${place} `))) return [];
  return reasons.length === 1 ? reasons : ['invalid'];
}
