import type { Presentation } from 'nest-assistant/client';
import { isRecord } from './argument-shape';

/** The arguments as a card lists them when their tool has no presenter. */
export function listArguments(values: object, parents: string[] = []): Presentation['fields'] {
  return Object.entries(values).flatMap(([key, value]: [string, unknown]) => {
    const labels = [...parents, Array.isArray(values) ? String(Number(key) + 1) : humanize(key)];
    const label = labels.join(' › ');
    if (typeof value === 'string') return [{ label, value }];
    const isNested = (isRecord(value) || Array.isArray(value)) && Object.keys(value).length > 0;
    return isNested ? listArguments(value, labels) : [{ label, value: JSON.stringify(value) }];
  });
}

export function humanize(key: string): string {
  const words = key.replace(/(\p{Ll})(\p{Lu})/gu, '$1 $2').replace(/[_-]+/g, ' ');
  const sentence = words.charAt(0).toUpperCase() + words.slice(1).toLowerCase();
  return sentence.replace(/\bid\b/i, 'ID');
}
