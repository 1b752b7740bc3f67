import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import { Author, guardFields, parseFields, textField } from '../../governance/index.js';
import { AssistantError, OptionReader, sha256 } from '../../platform/index.js';
import type { ApplicationContext, VersionsQuery } from '../../wire.js';
import { textSchema } from '../agent-definition.schema.js';
import { ConfigurationRepository } from '../store/configuration.repository.js';
import { ContextVersionEntity } from '../store/tables.js';
import { LiveConfiguration } from './live-configuration.service.js';

const MAX_CONTEXT_CHARS = 20_000;

const defaultSchema = textSchema.pipe(z.string().max(MAX_CONTEXT_CHARS)).optional();

export const contextChangeSchema = z.object({
  text: textField(MAX_CONTEXT_CHARS),
  ...guardFields,
});

function toContext(row: ContextVersionEntity): ApplicationContext {
  const { text, version, savedAt, savedBy: updatedBy } = row;
  // Nobody saved version 0: it is the code's default, as the first save found it.
  const updatedAt = version === 0 ? null : savedAt.toISOString();
  return { text, version, hash: sha256(text), updatedAt, updatedBy };
}

/** What every agent is told about the application: the code's default, until one is saved. */
@Injectable()
export class ApplicationContexts {
  private readonly fromCode: ApplicationContext;
  private saved?: ApplicationContext;

  constructor(
    options: OptionReader,
    private readonly configuration: LiveConfiguration,
    private readonly repository: ConfigurationRepository,
  ) {
    const text = options.read('defaultApplicationContext', defaultSchema) ?? '';
    this.fromCode = { text, version: 0, hash: sha256(text), updatedAt: null, updatedBy: null };
    configuration.onChange(({ context }) => {
      this.saved = context && toContext(context);
    });
  }

  get current(): ApplicationContext {
    return this.saved ?? this.fromCode;
  }

  /** Unlike `current`, it has what another node saved just now. */
  async latest(): Promise<ApplicationContext> {
    await this.configuration.refresh();
    return { ...this.current };
  }

  async versions(query: VersionsQuery): Promise<ApplicationContext[]> {
    return (await this.repository.contextVersions(query)).map(toContext);
  }

  async save(author: Author, input: unknown): Promise<ApplicationContext> {
    const change = parseFields(contextChangeSchema, input);
    if (change.isRepeatable) {
      const latest = await this.latest();
      if (latest.text === change.text) return latest;
    }
    const saved = await this.repository.saveContext(author, change, this.fromCode.text);
    if (saved === undefined) throw new AssistantError('assistant-version-conflict');
    await this.configuration.refresh();
    return toContext(saved);
  }
}
