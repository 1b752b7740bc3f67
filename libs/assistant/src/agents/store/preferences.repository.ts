import { Injectable } from '@nestjs/common';
import {
  type ActorKey,
  actorKeyOf,
  type AreaRecords,
  Audit,
  type ErasurePart,
  exportOf,
  type ExportSource,
  originOf,
  RecordRegistry,
} from '../../governance/index.js';
import {
  type Actor,
  type Caller,
  Database,
  expression,
  firstRow,
  mapRead,
  type Read,
} from '../../platform/index.js';
import type { Preferences } from '../../wire.js';
import { PREFERENCES, PreferencesEntity } from './tables.js';

export type VersionedPreferences = Preferences & { version: number };

export const INITIAL_PREFERENCES: VersionedPreferences = {
  version: 0,
  style: 'default',
  addressForm: 'informal',
  responseLength: 'normal',
  customInstructions: '',
};

@Injectable()
export class PreferencesRepository implements AreaRecords {
  constructor(
    private readonly database: Database,
    private readonly audit: Audit,
    registry: RecordRegistry,
  ) {
    database.register(PreferencesEntity);
    registry.add(this);
  }

  read(actor: Actor): Read<VersionedPreferences> {
    const stored = firstRow(PREFERENCES.where(actorKeyOf(actor)).select());
    return mapRead(stored, (row) => row ?? INITIAL_PREFERENCES);
  }

  async find(actor: Actor): Promise<Preferences> {
    const stored = await this.database.using(PreferencesEntity, (all) =>
      all.findOneBy(actorKeyOf(actor)),
    );
    const { style, addressForm, responseLength, customInstructions, language } =
      stored ?? INITIAL_PREFERENCES;
    return {
      style,
      addressForm,
      responseLength,
      customInstructions,
      ...(language && { language }),
    };
  }

  /** Without a `language`, the stored one stays. */
  async save(caller: Caller, preferences: Preferences): Promise<void> {
    const first = { ...actorKeyOf(caller.actor), ...preferences, version: 1 };
    const saving = PREFERENCES.insert(first).onConflict(['tenantId', 'actorId'], {
      ...preferences,
      version: expression`${PREFERENCES.c.version} + 1`,
    });
    await this.database.commit(saving.asGuard(), [
      this.audit.event('PreferencesChanged', originOf(caller, null), {}),
    ]);
  }

  exportActor(actor: ActorKey): ExportSource[] {
    return [
      exportOf('preferences', PREFERENCES, {
        where: PREFERENCES.matches(actor),
        columns: ['style', 'addressForm', 'responseLength', 'customInstructions', 'language'],
        key: ['actorId'],
      }),
    ];
  }

  eraseActor(actor: ActorKey): ErasurePart {
    return { writes: [PREFERENCES.where(actor).delete().asWrite()] };
  }
}
