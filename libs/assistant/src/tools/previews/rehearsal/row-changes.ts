import type { EntityMetadata } from 'typeorm';
import { asId, toSingleLine } from '../../../platform/index.js';
import type { Change } from '../../../wire.js';
import type { Admitted } from '../../calls/call-site.js';
import { capitalized, wordsIn } from '../../routes/route-card.js';
import type { ShownChanges } from '../preview.js';
import {
  type Column,
  entitiesOf,
  entitiesOfRow,
  isBookkeeping,
  nameOf,
  visibleValues,
} from './entities.js';
import type { Table, Values } from './table-reader.js';
import { ACTIONS, type TableWrites, type WrittenRow } from './write-watch.js';

/** The properties that people know a row by, the likeliest first. */
const NAMES = ['displayName', 'name', 'title', 'fullName', 'label', 'subject', 'number', 'code'];

interface Group {
  table: Table;
  entities: EntityMetadata[];
  rows: WrittenRow[];
}

/**
 * Puts writes into words, for at most `room` changes. Each table and action gets its turn, so that a
 * thousand rows of one do not crowd out a single row of another. The `foreign` ones are only counted.
 */
export async function changesOf(
  writes: readonly TableWrites[],
  allEntities: readonly EntityMetadata[],
  admitted: Admitted,
  room: number,
  foreign?: ReadonlySet<WrittenRow>,
): Promise<ShownChanges> {
  const [groups, counted]: [Group[], Change[]] = [[], []];
  for (const { table, rows: all, unseen } of writes) {
    const entities = entitiesOf(table, allEntities);
    const name = entities[0] ? nameOf(entities[0]) : table.name;
    for (const action of ACTIONS) {
      const written = all.filter((row) => row.action === action);
      // Without an entity nothing says which columns are secret.
      const rows = entities.length > 0 ? written.filter((row) => !foreign?.has(row)) : [];
      const count = unseen[action] + written.length - rows.length;
      if (count > 0) counted.push({ label: `${count} × ${name}`, action, fields: [], rows: count });
      if (rows.length > 0) groups.push({ table, entities, rows });
    }
  }
  const hasSubject = ({ entities: [entity], rows }: Group): number =>
    Number(rows.some((row) => entity && isSubject(entity, row, admitted)));
  groups.sort((a, b) => hasSubject(b) - hasSubject(a));

  const shares = sharesOf(groups, Math.max(room - counted.length, 1));
  const changes: Change[] = [];
  for (const [at, group] of groups.entries())
    for (const row of group.rows.slice(0, shares[at]))
      changes.push(await changeOf(group, row, admitted));
  const total = groups.reduce((sum, { rows }) => sum + rows.length, 0);
  // The first of each kind come first, since a card may have to cut the end off.
  const firsts = shares.flatMap((share) => Array.from({ length: share }, (_, at) => at === 0));
  const isWhole = total === changes.length && total <= FEW;
  const ordered = isWhole
    ? [...changes, ...counted]
    : [
        ...changes.filter((_, at) => firsts[at]),
        ...counted,
        ...changes.filter((_, at) => !firsts[at]),
      ];
  return { changes: ordered, omitted: total - changes.length };
}

/** So many fit on a card, however long they are. */
const FEW = 5;

function sharesOf(groups: readonly Group[], room: number): number[] {
  const shares = groups.map(() => 0);
  let left = Math.min(
    room,
    groups.reduce((sum, { rows }) => sum + rows.length, 0),
  );
  for (let round = 1; left > 0; round++)
    for (const [at, { rows }] of groups.entries())
      if (rows.length >= round && left-- > 0) shares[at] = round;
  return shares;
}

async function changeOf(group: Group, row: WrittenRow, admitted: Admitted): Promise<Change> {
  const entities = entitiesOfRow(group.entities, row.after ?? row.before ?? {});
  const [entity] = entities as [EntityMetadata];
  const options = (await admitted.tool.serializerOptions?.()) ?? {};
  const visible = async (values?: Values): Promise<Map<string, string | null> | undefined> =>
    values && visibleValues(entities, group.table, values, options);
  const [before, after] = [await visible(row.before), await visible(row.after)];

  const isNew = row.history.first === undefined;
  const fields = entity.columns.flatMap((column) => {
    const { databaseName: name } = column;
    const [from, to] = [row.before?.[name] ?? null, row.after?.[name] ?? null];
    const isHidden = (from !== null && !before?.has(name)) || (to !== null && !after?.has(name));
    if (
      from === to ||
      isHidden ||
      isBookkeeping(column) ||
      (isNew && isMadeUp(column, to, admitted))
    )
      return [];
    const label = labelOf(column);
    return { label, before: before?.get(name) ?? null, after: after?.get(name) ?? null };
  });

  const known = before ?? after;
  const textIn = (column?: Column): string => (column && known?.get(column.databaseName)) ?? '';
  const names = NAMES.map((name) => textIn(entity.findColumnWithPropertyPathStrict(name)));
  const id = isNew ? '' : entity.primaryColumns.map(textIn).filter(Boolean).join(', ');
  const own = isSubject(entity, row, admitted) ? admitted.setting.target?.displayName : undefined;
  const name = [own, ...names, id].find(Boolean);
  const label = toSingleLine(name ? `${nameOf(entity)}: ${name}` : nameOf(entity));

  const deletedAt = entity.deleteDateColumn?.databaseName ?? '';
  const isSoftDelete = row.before?.[deletedAt] === null && Boolean(row.after?.[deletedAt]);
  return { label, action: isSoftDelete ? 'delete' : row.action, fields };
}

/** An id that will be another when the call really runs. */
function isMadeUp(column: Column, value: string | null, { json }: Admitted): boolean {
  const isRandom = value !== null && asId(value) === value && !json.includes(value);
  return column.isGenerated || (column.isPrimary && !column.referencedColumn && isRandom);
}

function isSubject(entity: EntityMetadata, { key }: WrittenRow, { subject }: Admitted): boolean {
  return (
    subject !== undefined &&
    key.length === 1 &&
    key[0] === subject.id &&
    wordsIn(subject.type) === nameOf(entity).toLowerCase()
  );
}

function labelOf({ propertyPath, databaseName }: Column): string {
  return capitalized(wordsIn(propertyPath)) || databaseName;
}
