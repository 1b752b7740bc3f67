import { Injectable } from '@nestjs/common';
import { type TurnContext, TurnContextProvider } from 'nest-assistant';
import { digest } from '../assistant/digest.agent.js';
import { ProjectsRepository } from './projects.repository.js';

const MAX_IN_DIGEST = 5;

/** A search goes by a person's roles, and the digest has none, so it is told which projects to read. */
@Injectable()
@TurnContextProvider()
export class OpenProjectsContext implements TurnContextProvider {
  constructor(private readonly projects: ProjectsRepository) {}

  async facts({ agentId }: TurnContext): Promise<string[]> {
    if (agentId !== digest.id) return [];
    const ids = await this.projects.findOpenIds(MAX_IN_DIGEST);
    return [`The open projects have the ids ${ids.join(', ')}.`];
  }
}
