import { Injectable } from '@nestjs/common';
import { Database, oneOf } from '../../../platform/index.js';
import { FILES, type Located } from '../../store/tables.js';

@Injectable()
export class ImagesRepository {
  constructor(private readonly database: Database) {}

  /** Where the bytes are of those that are stored whole. */
  locate(ids: string[]): Promise<Located[]> {
    const files = FILES.where({ id: oneOf(ids), status: oneOf(['sent', 'returned']) });
    return this.database.rows(files.select(['id', 'tenantId', 'size', 'isWithHost']));
  }
}
