import type { EventEmitter } from 'node:events';
import { type DynamicModule, Module } from '@nestjs/common';
import { TypeOrmModule } from '@nestjs/typeorm';
import { AssistantModule } from 'nest-assistant';
import { assistantOptions } from './assistant/assistant-options.js';
import { DemoConfig } from './config.js';
import { HealthController } from './health.controller.js';
import { HelpModule } from './help/help.module.js';
import { PeopleModule } from './people/people.module.js';
import { Issue, Note, Project } from './projects/project.entity.js';
import { ProjectsModule } from './projects/projects.module.js';
import { SampleDataModule } from './sample/sample-data.module.js';

@Module({ controllers: [HealthController] })
export class AppModule {
  static with(config: DemoConfig): DynamicModule {
    const { url, stream } = config.storage;
    return {
      module: AppModule,
      global: true,
      imports: [
        // `stream` is set for the embedded database, which the application then shares.
        TypeOrmModule.forRoot({
          type: 'postgres',
          url,
          extra: {
            stream,
            // A connection that is lost as the pool hands it out must not end the process.
            onConnect: (client: EventEmitter) => client.on('error', () => undefined),
          },
          entities: [Project, Note, Issue],
          retryAttempts: 1,
        }),
        AssistantModule.forRoot(assistantOptions(config)),
        HelpModule,
        PeopleModule,
        ProjectsModule,
        SampleDataModule,
      ],
      providers: [{ provide: DemoConfig, useValue: config }],
      exports: [DemoConfig],
    };
  }
}
