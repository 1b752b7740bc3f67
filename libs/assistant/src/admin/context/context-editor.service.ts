import { Injectable } from '@nestjs/common';
import { z } from 'zod';
import {
  ApplicationContexts,
  MAX_CONTEXT_CHARS,
  toContext,
} from '../../agents/configuration/application-context.service.js';
import { LiveConfiguration } from '../../agents/configuration/live-configuration.service.js';
import { AssistantError } from '../../core/assistant-error.js';
import type { ApplicationContext } from '../../core/wire.js';
import type { Author } from '../shared/author.js';
import { parseFields, textField, versionField } from '../shared/fields.js';
import { ContextRepository } from './context.repository.js';

const changeSchema = z.object({
  text: textField(MAX_CONTEXT_CHARS),
  expectedVersion: versionField,
});

@Injectable()
export class ContextEditor {
  constructor(
    private readonly repository: ContextRepository,
    private readonly configuration: LiveConfiguration,
    private readonly contexts: ApplicationContexts,
  ) {}

  async get(): Promise<ApplicationContext> {
    await this.configuration.refresh();
    return { ...this.contexts.current };
  }

  async versions(): Promise<ApplicationContext[]> {
    return (await this.repository.versions()).map(toContext);
  }

  async save(author: Author, input: unknown): Promise<ApplicationContext> {
    const saved = await this.repository.add(author, parseFields(changeSchema, input));
    if (saved === undefined) throw new AssistantError('assistant-version-conflict');
    await this.configuration.refresh();
    return toContext(saved);
  }
}
