import { IsBoolean, IsString } from 'class-validator';
import { actorKeyOf } from '../governance/index.js';
import {
  type Accepts,
  AssistantController,
  CurrentActor,
  CurrentCaller,
  Endpoint,
  IsNotBlank,
  MaxChars,
  PathId,
  ValidBody,
} from '../http/index.js';
import { type Actor, AssistantError, type Caller, toSingleLine } from '../platform/index.js';
import {
  type Memories,
  memoriesSchema,
  type Memory,
  type MemoryChange,
  memorySchema,
  type MemorySettings,
} from '../wire.js';
import { MemoriesRepository } from './store/memories.repository.js';
import { MAX_MEMORIES_PER_AGENT, MAX_MEMORY_CHARS, type MemoryEntity } from './store/tables.js';

class MemoryDto implements Accepts<MemoryDto, MemoryChange> {
  @IsString() @IsNotBlank() @MaxChars(MAX_MEMORY_CHARS) text!: string;
}

class MemorySettingsDto implements Accepts<MemorySettingsDto, MemorySettings> {
  @IsBoolean() isEnabled!: boolean;
}

@AssistantController('Chat', 'memories')
export class MemoriesController {
  constructor(private readonly memories: MemoriesRepository) {}

  @Endpoint('GET', {
    id: 'listMemories',
    summary: 'What agents remember of the caller.',
    answers: { 200: memoriesSchema },
  })
  list(@CurrentActor() actor: Actor): Promise<Memories> {
    return this.memoriesOf(actor);
  }

  @Endpoint('PUT settings', {
    id: 'saveMemorySettings',
    summary: 'Turn memory on or off for the caller. What is remembered stays until it is deleted.',
    answers: { 200: memoriesSchema },
  })
  async saveSettings(
    @CurrentCaller() caller: Caller,
    @ValidBody() { isEnabled }: MemorySettingsDto,
  ): Promise<Memories> {
    await this.memories.setEnabled(caller, isEnabled);
    return this.memoriesOf(caller.actor);
  }

  @Endpoint('PATCH :id', {
    id: 'correctMemory',
    summary: 'Correct a memory.',
    answers: { 200: memorySchema },
  })
  async correct(
    @CurrentCaller() caller: Caller,
    @PathId('id') id: string,
    @ValidBody() { text }: MemoryDto,
  ): Promise<Memory> {
    const corrected = await this.memories.correct(caller, id, toSingleLine(text));
    if (corrected === undefined) throw new AssistantError('assistant-memory-not-found');
    return toMemory(corrected);
  }

  @Endpoint('DELETE :id', {
    id: 'deleteMemory',
    summary: 'Delete a memory.',
    answers: { 204: null },
  })
  async delete(@CurrentCaller() caller: Caller, @PathId('id') id: string): Promise<void> {
    if (!(await this.memories.delete(caller, id)))
      throw new AssistantError('assistant-memory-not-found');
  }

  @Endpoint('DELETE', {
    id: 'deleteMemories',
    summary: "Delete all of the caller's memories.",
    answers: { 204: null },
  })
  async deleteAll(@CurrentCaller() caller: Caller): Promise<void> {
    await this.memories.delete(caller);
  }

  private async memoriesOf(actor: Actor): Promise<Memories> {
    const { memories, isEnabled } = await this.memories.list(actorKeyOf(actor));
    const limits = { maxPerAgent: MAX_MEMORIES_PER_AGENT, maxChars: MAX_MEMORY_CHARS };
    return { items: memories.map(toMemory), isEnabled, ...limits };
  }
}

function toMemory({ id, agentId, text, updatedAt }: MemoryEntity): Memory {
  return { id, agentId, text, updatedAt: updatedAt.toISOString() };
}
