// Whose rows a step has written. A card's readers have a role on the call's subject, and maybe on no other.
import pg from 'pg';
import type { EntityMetadata } from 'typeorm';
import type { SubjectReference } from '../../../governance/index.js';
import type { Admitted } from '../../calls/call-site.js';
import { wordsIn } from '../../routes/route-card.js';
import { type Column, entitiesOf, nameOf } from './entities.js';
import type { Table, TableReader, Values } from './table-reader.js';
import type { TableWrites, WrittenRow } from './write-watch.js';

/** How many foreign keys are followed from a row, as from a comment to its task and on to the project. */
const MAX_HOPS = 4;

/** A tenant owns rows as a subject does. No subject type can have this id. */
const TENANT = ' tenant';

export interface OwnerType {
  id: string;
  entity?: unknown;
}

/** `itself` if the row is that subject. `unknown` stands for a row on the way that could not be read. */
type Owner = (SubjectReference & { itself?: boolean }) | 'unknown';

interface Link {
  to: EntityMetadata;
  columns: Column[];
  referenced: Column[];
}

export interface Ownership {
  /** The other subjects that the rows are tied to. */
  subjects: SubjectReference[];
  /** The rows that a card may only count, if its readers may see just these of `subjects`. */
  foreignBesides(seen: readonly SubjectReference[]): Set<WrittenRow>;
}

/** Ties rows to subjects and tenants, by what the host's entities say. */
export class RowOwners {
  private readonly types: OwnerType[];

  constructor(
    types: readonly OwnerType[],
    private readonly entities: readonly EntityMetadata[],
    private readonly reader: TableReader,
    private readonly writes: readonly TableWrites[],
    private readonly admitted: Admitted,
  ) {
    const hasTenant = admitted.setting.actor.tenantId !== undefined;
    this.types = hasTenant ? [...types, { id: TENANT }] : [...types];
  }

  async find(): Promise<Ownership> {
    const ownersOfRow = new Map<WrittenRow, Owner[]>();
    const { subject, setting } = this.admitted;
    const own = [subject, setting.subject].filter((each) => each !== undefined);
    const created = new Set<string>();
    for (const { table, rows } of this.writes) {
      const [entity] = entitiesOf(table, this.entities);
      if (entity === undefined) continue;
      // A row that is moved belongs to both its owners.
      const versions = rows.flatMap((row) => versionsOf(row).map((values) => ({ row, values })));
      const values = versions.map((each) => each.values);
      const found = await this.ownersOf(entity, table, values, 0);
      for (const [at, { row }] of versions.entries()) {
        const owners = found[at] ?? [];
        ownersOfRow.set(row, [...(ownersOfRow.get(row) ?? []), ...owners]);
        for (const owner of row.history.first ? [] : owners)
          if (owner !== 'unknown' && owner.itself) created.add(keyOf(owner));
      }
    }

    const ownKeys = new Set(own.map(keyOf));
    const isOwn = (owner: SubjectReference): boolean => ownKeys.has(keyOf(owner));
    const others = new Map<string, SubjectReference>();
    /** With the subjects that a reader has to see. No role opens a row of another tenant. */
    const foreign = new Map<WrittenRow, string[] | 'closed'>();
    for (const [row, owners] of ownersOfRow) {
      const known = owners.filter((owner) => owner !== 'unknown');
      const subjects = known.filter(({ type }) => type !== TENANT);
      // A subject that the call creates has no secrets yet.
      const strangers = subjects.filter((each) => !isOwn(each) && !created.has(keyOf(each)));
      const isRival = ({ type, itself }: (typeof known)[number]): boolean =>
        itself === true || own.some((each) => each.type === type);
      const isClosed =
        known.length < owners.length ||
        known.some(({ type, id }) => type === TENANT && id !== setting.actor.tenantId);
      const isOfOthers = subjects.some(isOwn)
        ? !subjects.some((each) => each.itself && isOwn(each)) && strangers.some(isRival)
        : strangers.length > 0;
      if (!isClosed && !isOfOthers) continue;
      foreign.set(row, isClosed ? 'closed' : strangers.map(keyOf));
      for (const { type, id } of strangers) others.set(keyOf({ type, id }), { type, id });
    }
    return {
      subjects: [...others.values()],
      foreignBesides(seen) {
        const keys = new Set(seen.map(keyOf));
        const hidden = [...foreign].filter(
          ([, needed]) => needed === 'closed' || needed.some((key) => !keys.has(key)),
        );
        return new Set(hidden.map(([row]) => row));
      },
    };
  }

  /** For each of `rows`. One that names a subject itself is not followed any further. */
  private async ownersOf(
    entity: EntityMetadata,
    table: Table,
    rows: Values[],
    hops: number,
  ): Promise<Owner[][]> {
    const naming = this.columnsThatName(entity);
    const all = rows.map((values): { values: Values; owners: Owner[]; isOpen: boolean } => {
      const named = naming.flatMap(({ column, type, itself }) => {
        const id = values[column.databaseName] ?? null;
        return id === null ? [] : { type, id, itself: itself && hops === 0 };
      });
      return { values, owners: [...named], isOpen: named.every((o) => o.type === TENANT) };
    });
    const needsTenant = naming.every(({ type }) => type !== TENANT);
    for (const link of linksOf(entity)) {
      const isNamed = link.columns.every((own) => naming.some(({ column }) => column === own));
      if (isNamed || !this.leadsToOwner(link.to, needsTenant)) continue;
      const open = all.filter(
        ({ values, isOpen }) => isOpen && !valuesOf(link.columns, values).includes(null),
      );
      if (open.length === 0) continue;
      const values = open.map((row) => row.values);
      const above = hops < MAX_HOPS ? await this.ownersAbove(link, table, values, hops) : undefined;
      for (const row of open)
        row.owners.push(
          ...(above?.get(JSON.stringify(valuesOf(link.columns, row.values))) ?? [
            'unknown' as const,
          ]),
        );
    }
    return all.map(({ owners }) => [
      ...new Map(owners.map((o) => [JSON.stringify(o), o])).values(),
    ]);
  }

  /** The owners of the rows that `rows` refer to, by the values that refer to them. */
  private async ownersAbove(
    { to, columns, referenced }: Link,
    from: Table,
    rows: Values[],
    hops: number,
  ): Promise<Map<string, Owner[]>> {
    const owners = new Map<string, Owner[]>();
    const table = await this.reader.describe(relationOf(to.schema ?? from.schema, to.tableName));
    if (!table?.mayRead) return owners;
    const names = referenced.map(({ databaseName }) => databaseName);
    const wanted = new Map(
      rows.map((row) => valuesOf(columns, row)).map((key) => [JSON.stringify(key), key]),
    );
    const idOf = (row: Values): string => JSON.stringify(valuesOf(referenced, row));
    const present = await this.reader.rowsWith(table, names, [...wanted.values()]);
    // The step may have deleted or moved them.
    const earlier = this.writes
      .filter((each) => each.table.root === table.root)
      .flatMap((each) => each.rows.flatMap(({ before }) => (before ? [before] : [])))
      .filter((row) => wanted.has(idOf(row)));
    const parents = [...present.map(({ values }) => values), ...earlier];
    const found = await this.ownersOf(to, table, parents, hops + 1);
    for (const [at, parent] of parents.entries())
      owners.set(idOf(parent), [...(owners.get(idOf(parent)) ?? []), ...(found[at] ?? [])]);
    return owners;
  }

  /** The columns that hold an owner's id: the row's own, a foreign key, or one such as `projectId`. */
  private columnsThatName(
    entity: EntityMetadata,
  ): { column: Column; type: string; itself: boolean }[] {
    const links = linksOf(entity);
    return this.types.flatMap((type) => {
      const isIdOfType = (column?: Column): boolean =>
        column !== undefined && isOfType(column.entityMetadata, type) && isId(column);
      const isCalledSo = ({ databaseName, propertyName }: Column): boolean =>
        [databaseName, propertyName].some((name) => wordsIn(name) === `${wordsIn(type.id)} id`);
      return entity.columns.flatMap((column) => {
        const targets = links.flatMap(
          (link) => link.referenced[link.columns.indexOf(column)] ?? [],
        );
        const itself = isIdOfType(column);
        // A foreign key to another column of a subject does not hold its id.
        const isByName =
          isCalledSo(column) && !targets.some((each) => isOfType(each.entityMetadata, type));
        return itself || isByName || targets.some(isIdOfType)
          ? { column, type: type.id, itself }
          : [];
      });
    });
  }

  private leadsToOwner(
    entity: EntityMetadata,
    orTenant: boolean,
    seen = new Set<EntityMetadata>(),
  ): boolean {
    if (seen.has(entity)) return false;
    seen.add(entity);
    return (
      this.columnsThatName(entity).some(({ type }) => orTenant || type !== TENANT) ||
      linksOf(entity).some(({ to }) => this.leadsToOwner(to, orTenant, seen))
    );
  }
}

function isOfType(entity: EntityMetadata, type: OwnerType): boolean {
  return type.entity
    ? entity.inheritanceTree.some((target) => target === type.entity)
    : nameOf(entity).toLowerCase() === wordsIn(type.id);
}

function isId({ entityMetadata: entity, databaseName }: Column): boolean {
  const [key, ...more] = entity.primaryColumns;
  const id = entity.findColumnWithPropertyPathStrict('id') ?? (more.length > 0 ? undefined : key);
  return id?.databaseName === databaseName;
}

function linksOf({ foreignKeys, relationsWithJoinColumns }: EntityMetadata): Link[] {
  const unconstrained = relationsWithJoinColumns.filter(
    (relation) => !relation.createForeignKeyConstraints && !relation.isManyToMany,
  );
  return [
    ...foreignKeys.map(({ referencedEntityMetadata: to, columns, referencedColumns }) => ({
      to,
      columns,
      referenced: referencedColumns,
    })),
    ...unconstrained.map(({ inverseEntityMetadata: to, joinColumns: columns }) => ({
      to,
      columns,
      referenced: columns.flatMap(({ referencedColumn }) => referencedColumn ?? []),
    })),
  ];
}

function relationOf(...names: string[]): string {
  return names.map((name) => pg.escapeIdentifier(name)).join('.');
}

function versionsOf({ before, after }: WrittenRow): Values[] {
  return [before, after].filter((values) => values !== undefined);
}

function valuesOf(columns: Column[], values: Values): (string | null)[] {
  return columns.map(({ databaseName }) => values[databaseName] ?? null);
}

function keyOf({ type, id }: SubjectReference): string {
  return JSON.stringify([type, id]);
}
