import { Injectable } from '@nestjs/common';
import { isDeepStrictEqual } from 'node:util';
import type { EntityMetadata } from 'typeorm';
import { type SubjectReference, Subjects } from '../../../governance/index.js';
import { Database, HostTransactions, type OpenTransaction } from '../../../platform/index.js';
import type { Step } from '../../calls/call-site.js';
import { type Extras, Handlers, type Progress } from '../../calls/handlers.service.js';
import type { ToolOutcome } from '../../calls/tool-outcome.js';
import type { Effect, ShownChanges } from '../preview.js';
import { entitiesOf, isBookkeeping } from './entities.js';
import { bindingOf, type Bookkeeping, cellsLeftBy, type RowBinding } from './row-binding.js';
import { changesOf } from './row-changes.js';
import { type Ownership, RowOwners } from './row-owners.js';
import type { Table, TableReader } from './table-reader.js';
import { Hints, type TableWrites, WriteWatch } from './write-watch.js';

export function isRehearsed({ admitted }: Step): boolean {
  return admitted.tool.preview === 'rehearsal';
}

/** A step that has run under watch. */
export interface Watched {
  outcome: ToolOutcome;
  binding: RowBinding;
  /** For a card. To be asked before the next step runs, and the answer is for after the transaction. */
  shown(room: number, isPrivate: boolean): Promise<() => Promise<ShownChanges>>;
  /** For an undo. To be asked once all the steps have run. */
  effect(): Promise<Effect>;
}

/** Runs steps and sees what they write. A rehearsal and the real run both do, so that they can be compared. */
@Injectable()
export class Rehearsals {
  private known?: EntityMetadata[];

  constructor(
    private readonly database: Database,
    private readonly transactions: HostTransactions,
    private readonly handlers: Handlers,
    private readonly subjects: Subjects,
  ) {}

  /** Gives the function that runs a step in this transaction. */
  watch(
    open: OpenTransaction,
    reader: TableReader,
    progress: Progress,
  ): (step: Step, extras: Extras) => Promise<Watched> {
    const watch = new WriteWatch(reader, (table) => this.isLibrarys(table));
    return async (step, extras) => {
      const hints = new Hints();
      hints.add([step.admitted.input, step.admitted.subject?.id]);
      let outcome!: ToolOutcome;
      const writes = await watch.during(async () => {
        outcome = await this.handlers.inStep(progress, step, () =>
          open.lend((tx) => this.handlers.handle(step, { ...extras, tx }, open), hints.add),
        );
        hints.add(JSON.parse(outcome.result));
        // Deferred constraints and triggers would wait for a commit that a rehearsal never has.
        if (step === progress.steps.at(-1)) await open.query('SET CONSTRAINTS ALL IMMEDIATE');
      }, hints);
      if (isRehearsed(step)) expectOnlyRowsIn(writes);
      const { entities } = this;
      const ownership = (): Promise<Ownership> =>
        new RowOwners(this.subjects.types, entities, reader, writes, step.admitted).find();
      return {
        outcome,
        binding: bindingOf(writes, this.bookkeeping),
        shown: async (room, isPrivate) => {
          const owners = await ownership();
          return async () => {
            const seen = await this.seenByReaders(step, owners.subjects, isPrivate);
            const foreign = owners.foreignBesides(seen);
            const shown = await changesOf(writes, entities, step.admitted, room, foreign);
            return seen.length > 0 ? { ...shown, subjects: seen } : shown;
          };
        },
        effect: async () => ({
          changes: (await changesOf(writes, entities, step.admitted, Infinity)).changes,
          left: { cells: cellsLeftBy(writes, this.bookkeeping) },
          subjects: (await ownership()).subjects,
        }),
      };
    };
  }

  /**
   * Those of the other subjects whose rows a card may show. If its only reader is the asker, their roles
   * say which. Whoever decides a call that has no subject decides on those that its arguments name.
   */
  private async seenByReaders(
    { call, admitted: { subject, setting, input, undoes } }: Step,
    others: SubjectReference[],
    isPrivate: boolean,
  ): Promise<SubjectReference[]> {
    if (!isPrivate && (subject ?? setting.subject)) return [];
    const named = new Hints();
    named.add(input);
    // An editor chooses the arguments, and must not read another subject by naming it.
    const earlier = (undoes ?? call).preview;
    const wasShown = (other: SubjectReference): boolean =>
      earlier === null || (earlier.subjects ?? []).some((each) => isDeepStrictEqual(each, other));
    const wanted = others.filter(
      (each) => isPrivate || (named.texts.has(each.id) && wasShown(each)),
    );
    const seen: SubjectReference[] = [];
    for (const type of new Set(wanted.map((each) => each.type))) {
      const ofType = wanted.filter((each) => each.type === type);
      const ids = ofType.map(({ id }) => id);
      const standings = await this.subjects.standingsOf(setting.actor, type, ids);
      seen.push(...ofType.filter(({ id }) => standings.has(id)));
    }
    return seen;
  }

  private get entities(): EntityMetadata[] {
    return (this.known ??= this.transactions.entities);
  }

  private readonly bookkeeping: Bookkeeping = (table) => {
    const columns = entitiesOf(table, this.entities).flatMap((entity) => entity.columns);
    return new Set(columns.filter(isBookkeeping).map(({ databaseName }) => databaseName));
  };

  private isLibrarys({ schema, name }: Table): boolean {
    const { storage, dataSource } = this.database;
    return (
      schema === storage?.schema &&
      dataSource.entityMetadatas.some(({ tableName }) => tableName === name)
    );
  }
}

function expectOnlyRowsIn(writes: readonly TableWrites[]): void {
  const rebuilt = writes.find(({ isRebuilt }) => isRebuilt)?.table.root;
  if (rebuilt)
    throw new Error(
      `A rehearsal cannot show that ${rebuilt} is truncated, created or altered. Give the tool a @Previews method instead.`,
    );
}
