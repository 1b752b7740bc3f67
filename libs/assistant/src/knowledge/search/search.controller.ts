import { IsInt, IsString, Max, Min } from 'class-validator';
import { z } from 'zod';
import { Subjects } from '../../governance/index.js';
import {
  type Accepts,
  AssistantController,
  CurrentActor,
  Describe,
  Endpoint,
  PathParam,
  ValidQuery,
} from '../../http/index.js';
import { type Actor, AssistantError, tenantKey } from '../../platform/index.js';
import { type KnowledgeQuery, type Passage, passageSchema } from '../../wire.js';
import { Collections } from '../collections.service.js';
import { MAX_RESULTS, PassageSearch } from './passage-search.service.js';
import { sightOf } from './sight.js';

class KnowledgeSearchDto implements Accepts<KnowledgeSearchDto, KnowledgeQuery> {
  @IsString() query = '';
  @Describe('10 unless given.') @IsInt() @Min(1) @Max(MAX_RESULTS) limit = 10;
}

@AssistantController('Chat', 'knowledge')
export class SearchController {
  constructor(
    private readonly collections: Collections,
    private readonly passages: PassageSearch,
    private readonly subjects: Subjects,
  ) {}

  @Endpoint('GET :collection/search', {
    id: 'searchKnowledge',
    summary: 'The best passage of each of the best documents that the caller may see.',
    answers: { 200: z.array(passageSchema) },
  })
  async search(
    @CurrentActor() actor: Actor,
    @PathParam('collection') id: string,
    @ValidQuery() { query, limit }: KnowledgeSearchDto,
  ): Promise<Passage[]> {
    const collection = this.collections.require(id);
    if (!(await this.collections.isOpenTo(actor, collection)))
      throw new AssistantError('assistant-collection-not-found');
    const found = await this.passages.find({
      query,
      limit,
      collections: [collection],
      tenantId: tenantKey(actor),
      sight: sightOf(actor, this.subjects),
    });
    return found.map(({ documentId, title, text, link }) => ({ documentId, title, text, link }));
  }
}
