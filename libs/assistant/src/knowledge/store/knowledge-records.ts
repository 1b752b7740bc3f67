import { Injectable } from '@nestjs/common';
import {
  type AreaRecords,
  type ErasurePart,
  RecordRegistry,
  type SubjectKey,
} from '../../governance/index.js';
import { Database } from '../../platform/index.js';
import { IndexKeeper } from '../documents/index-keeper.service.js';
import { DOCUMENTS } from './tables.js';

/** Documents are the company's: they name no actor, and stay until they are removed or their subject is erased. */
@Injectable()
export class KnowledgeRecords implements AreaRecords {
  constructor(
    private readonly database: Database,
    private readonly keeper: IndexKeeper,
    registry: RecordRegistry,
  ) {
    registry.add(this);
  }

  eraseSubject({ tenantId, type, id }: SubjectKey): ErasurePart {
    const documents = DOCUMENTS.where({ tenantId, subjectType: type, subjectId: id });
    const afterStop = async (): Promise<void> => {
      await this.database.rows(documents.delete().alone());
      await this.keeper.purge(tenantId);
    };
    return { steps: { afterStop } };
  }
}
