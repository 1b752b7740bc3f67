import { Module, type OnApplicationBootstrap } from '@nestjs/common';
import { Knowledge } from 'nest-assistant';
import { DemoConfig } from '../config.js';
import { ARTICLES } from './articles.js';
import { HelpController } from './help.controller.js';

/** Puts the articles at every start. One that has not changed is left as it is. */
@Module({ controllers: [HelpController] })
export class HelpModule implements OnApplicationBootstrap {
  constructor(
    private readonly knowledge: Knowledge,
    private readonly config: DemoConfig,
  ) {}

  async onApplicationBootstrap(): Promise<void> {
    if (this.config.sample === 'never') return;
    for (const article of ARTICLES)
      await this.knowledge.put('help', { ...article, link: `/help#${article.id}` });
  }
}
