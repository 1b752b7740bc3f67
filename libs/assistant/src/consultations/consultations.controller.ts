import { ConversationAccess } from '../conversations/index.js';
import {
  AssistantController,
  CurrentActor,
  Endpoint,
  PageDto,
  PathId,
  ValidQuery,
} from '../http/index.js';
import type { Actor } from '../platform/index.js';
import { type Consultation, consultationSchema, type Page, pageSchema } from '../wire.js';
import { ConsultationsRepository } from './store/consultations.repository.js';

@AssistantController('Threads')
export class ConsultationsController {
  constructor(
    private readonly access: ConversationAccess,
    private readonly records: ConsultationsRepository,
  ) {}

  @Endpoint('GET threads/:id/consultations', {
    id: 'listConsultations',
    summary: "A thread's consultations.",
    answers: { 200: pageSchema(consultationSchema) },
  })
  async list(
    @CurrentActor() actor: Actor,
    @PathId('id') id: string,
    @ValidQuery() page: PageDto,
  ): Promise<Page<Consultation>> {
    const thread = await this.access.requireThread(actor, id);
    return this.records.pageOf(thread, page);
  }
}
