import { Injectable } from '@nestjs/common';
import { DataSource } from 'typeorm';
import { Project } from '../projects/project.entity.js';
import { newProject } from '../projects/projects.repository.js';

/** The history stays on projects of its own, whose names label it wherever it shows. */
export const DELTA = { id: 'sample-delta', name: 'Delta (sample)' };
export const ECHO = { id: 'sample-echo', name: 'Echo (sample)' };

@Injectable()
export class SampleProjectsRepository {
  constructor(private readonly dataSource: DataSource) {}

  /** True for the one node, ever, that adds them. */
  async add(): Promise<boolean> {
    const { raw } = (await this.dataSource
      .createQueryBuilder()
      .insert()
      .into(Project)
      .values([DELTA, ECHO].map(({ id, name }) => newProject(name, { id })))
      .orIgnore()
      .returning('id')
      .execute()) as { raw: unknown[] };
    return raw.length > 0;
  }
}
