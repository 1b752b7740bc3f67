import { Body, Controller, HttpCode, HttpException, Post, UseGuards } from '@nestjs/common';
import { IsString } from 'class-validator';
import { AssistantError, ConversationMessages, escapeMarkdown } from 'nest-assistant';
import type { Person } from '../people/people.js';
import { SignedIn, SignedInGuard } from '../people/signed-in.guard.js';
import { ProjectsRepository } from './projects.repository.js';

const MAX_EXPORTED = 20;

class ExportDto {
  @IsString()
  conversationId!: string;
}

/** Shows an application message: work that is done elsewhere reports into a chat. */
@Controller('api/demo/exports')
@UseGuards(SignedInGuard)
export class ExportsController {
  constructor(
    private readonly projects: ProjectsRepository,
    private readonly messages: ConversationMessages,
  ) {}

  @Post()
  @HttpCode(202)
  async create(@SignedIn() person: Person, @Body() { conversationId }: ExportDto): Promise<void> {
    const projects = await this.projects.search(person.id, '', MAX_EXPORTED);
    const lines = projects.map(({ name, status }) => `- ${escapeMarkdown(name)}: ${status}`);
    const text = ['Your export is ready.', '', ...lines].join('\n').trim();
    await this.messages
      .post(conversationId, {
        text,
        title: 'Project export',
        sender: 'Exports',
        link: '/',
        notify: true,
        readableBy: person,
      })
      .catch((error: unknown) => {
        throw error instanceof AssistantError
          ? new HttpException(error.toBody(), error.status)
          : error;
      });
  }
}
