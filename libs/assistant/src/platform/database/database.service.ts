import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable, type Type } from '@nestjs/common';
import type pg from 'pg';
import type { DataSource, EntityManager, Repository } from 'typeorm';
import { z } from 'zod';
import { AssistantError } from '../assistant-error.js';
import { Clock } from '../clock.service.js';
import { isOutage, StorageError, withoutContent } from '../failures.js';
import { isRehearsal } from '../host/rehearsal.js';
import { Lifecycle } from '../lifecycle.service.js';
import { OptionReader } from '../options/option-reader.service.js';
import { Settings } from '../options/settings.service.js';
import { StartupProblems } from '../startup-problems.js';
import { createDataSource, storageSchema, type StorageSettings } from './data-source.js';
import { explain, prepareStorage, type QueuePlace, SetupProblem } from './preparation.js';
import { type Read, together } from './reads.js';
import { type Condition, inSchema, query, type Query, render } from './sql.js';
import { announce, type Guard, transition, type Write } from './transition.js';

const QUERY_TIMEOUT_MS = 30_000;
const OUTAGE_WAITS_MS = [200, 1000, 3000];

const NOT_IN_REHEARSAL =
  'The assistant stores nothing for a rehearsal, whose rollback would not take it back. Ask isRehearsal() first.';

export type Results<Reads> = { [Key in keyof Reads]: Reads[Key] extends Read<infer R> ? R : never };

/** The library's own connection pool. No error that leaves it carries content. */
@Injectable()
export class Database {
  /** Absent when the assistant is turned off, or the option is wrong. */
  readonly storage?: StorageSettings;
  /** Known once the database is open, and absent where Redis carries the queue. */
  queuePlace?: QueuePlace;
  private readonly entities: Type[] = [];
  private opened?: DataSource;
  private readonly busy = new Set<pg.PoolClient>();

  constructor(
    options: OptionReader,
    settings: Settings,
    private readonly clock: Clock,
    private readonly problems: StartupProblems,
    lifecycle: Lifecycle,
  ) {
    if (settings.enabled) this.storage = options.read('storage', storageSchema);
    else options.read('storage', z.unknown());
    const hasQueue = options.read('redis', z.unknown()) === undefined;
    lifecycle.on('load', () => this.open(hasQueue));
    lifecycle.on('close', () => this.close());
  }

  /** A repository names its entities when it is constructed. */
  register(...entities: Type[]): void {
    this.entities.push(...entities);
  }

  get isOpen(): boolean {
    return this.opened !== undefined;
  }

  get dataSource(): DataSource {
    if (this.opened === undefined) throw new AssistantError('assistant-storage-unavailable');
    return this.opened;
  }

  private async open(hasQueue: boolean): Promise<void> {
    const { storage } = this;
    if (storage === undefined) return;
    try {
      await storage.open?.();
      this.opened = await createDataSource(storage, { entities: this.entities }).initialize();
      this.queuePlace = await prepareStorage(this.opened, storage, hasQueue);
    } catch (error) {
      if (error instanceof SetupProblem) this.problems.add(error.where, error.message);
      else this.problems.add('storage', `cannot use the database: ${explain(error)}`);
    }
  }

  private async close(): Promise<void> {
    const { opened } = this;
    // The pool closes only when it has every connection back, and a silent one would not come.
    for (const client of this.busy) void client.end();
    this.opened = undefined;
    await opened?.destroy();
    await this.storage?.close?.();
  }

  /** For plain reads, lists and changes through TypeORM's repository or query builder. */
  async using<Entity extends object, T>(
    entity: Type<Entity>,
    work: (repository: Repository<Entity>) => Promise<T>,
  ): Promise<T> {
    return this.lend((manager) => work(manager.getRepository(entity))).catch((error: unknown) => {
      throw withoutContent(error);
    });
  }

  /** The rows that a statement returns, with camelCase keys. */
  async rows<Row>(statement: Query<Row>): Promise<Row[]> {
    const { text, parameters } = this.prepare(statement);
    try {
      const rows = await this.run(text, parameters);
      // The driver's record of the statement lasts until a full collection. Emptied, it keeps no piece of a file that long.
      parameters.length = 0;
      return rows.splice(0).map(toEntityShape) as Row[];
    } catch (error) {
      throw withoutContent(error);
    }
  }

  async currentName(): Promise<string | undefined> {
    return (await this.rows(query<{ name: string }>`SELECT current_database() AS name`))[0]?.name;
  }

  async holds(condition: Condition): Promise<boolean> {
    return (await this.rows(query`SELECT WHERE ${condition}`)).length > 0;
  }

  /** Runs all the reads in one statement, so they agree with each other. */
  async read<Reads extends Record<string, Read<unknown>>>(reads: Reads): Promise<Results<Reads>> {
    const [row] = await this.rows(together(Object.values(reads)));
    const results = Object.entries(reads).map(([key, read], index) => {
      const rows = (row?.results[index] ?? []).map(toEntityShape);
      return [key, read.interpret(rows as never[])];
    });
    return Object.fromEntries(results) as Results<Reads>;
  }

  /** The guard's row, or `undefined` if the guard did not hold or an expected conflict came. Nothing is written then. */
  async commit<Row = object>(
    guard: Guard<Row>,
    writes: readonly Write[],
  ): Promise<(Row & { committedAt: Date }) | undefined> {
    if (isRehearsal()) throw new Error(NOT_IN_REHEARSAL);
    try {
      const [row] = await this.rows(transition(guard, writes));
      if (row) announce(writes, row.committedAt);
      return row;
    } catch (error) {
      const index = error instanceof StorageError ? error.violatedIndex : undefined;
      if (index && [guard, ...writes].some(({ conflicts }) => conflicts.includes(index)))
        return undefined;
      throw error;
    }
  }

  /**
   * Rides out a short outage, for a record of something that has already happened. A repeat is
   * safe because the guard no longer holds once the first attempt has committed.
   */
  async commitPatiently<Row = object>(
    guard: Guard<Row>,
    writes: readonly Write[],
  ): Promise<Row | undefined> {
    for (const waitMs of OUTAGE_WAITS_MS) {
      try {
        return await this.commit(guard, writes);
      } catch (error) {
        if (!isOutage(error) || !this.isOpen) throw error;
        await sleep(waitMs);
      }
    }
    return this.commit(guard, writes);
  }

  prepare(statement: Query): { text: string; parameters: unknown[] } {
    const { text, parameters } = render(statement, this.clock.inSql);
    return { text: inSchema(text, this.storage?.schema ?? 'nhai'), parameters };
  }

  /**
   * Runs a statement straight on a connection of the pool.
   *
   * TypeORM's query runner, and the promises and time-out of `pg`, each assign a function to a
   * property. V8 allocates those in the old generation, where they keep the statement and the whole
   * turn alive until a full collection. Doing without them halves what a turn leaves there.
   */
  private async run(text: string, parameters: unknown[]): Promise<object[]> {
    const [client] = (await this.dataSource.driver.obtainMasterConnection()) as [pg.PoolClient];
    const silence = this.watch(client);
    let isBroken = false;
    try {
      return await new Promise((resolve, reject) => {
        client.query<object>(text, parameters, (error: Error | null, result) => {
          if (error) reject(error);
          else resolve(result.rows);
        });
      });
    } catch (error) {
      isBroken = isOutage(error);
      throw error;
    } finally {
      clearTimeout(silence);
      this.busy.delete(client);
      client.release(isBroken);
    }
  }

  /** Gives TypeORM one connection, under the same time-out as a statement of our own. */
  private async lend<T>(work: (manager: EntityManager) => Promise<T>): Promise<T> {
    const runner = this.dataSource.createQueryRunner();
    const client = (await runner.connect()) as pg.PoolClient;
    const silence = this.watch(client);
    try {
      return await work(runner.manager);
    } catch (error) {
      // The pool discards a connection that is ending, and would hand any other out again.
      if (isOutage(error)) void client.end();
      throw error;
    } finally {
      clearTimeout(silence);
      this.busy.delete(client);
      await runner.release();
    }
  }

  /** Counts the connection as busy, and gives the timer that ends it if it stays silent. */
  private watch(client: pg.PoolClient): NodeJS.Timeout | undefined {
    this.busy.add(client);
    // An embedded database is never unreachable, but may be long busy with someone else's transaction.
    return this.storage?.stream ? undefined : setTimeout(() => void client.end(), QUERY_TIMEOUT_MS);
  }
}

const camelCaseKeys = new Map<string, string>();

/** A time that went through JSON is text; every time column's name ends in `_at`. */
function toEntityShape(row: object): object {
  const shaped: Record<string, unknown> = {};
  for (const [column, value] of Object.entries(row)) {
    let key = camelCaseKeys.get(column);
    if (key === undefined) {
      key = column.replace(/_(.)/g, (_match, letter: string) => letter.toUpperCase());
      camelCaseKeys.set(column, key);
    }
    shaped[key] = typeof value === 'string' && column.endsWith('_at') ? new Date(value) : value;
  }
  return shaped;
}
