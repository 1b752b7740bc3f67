// Plays the sample history into a new embedded database in the working directory, and ends.
import { NestFactory } from '@nestjs/core';
import { AppModule } from '../app.module.js';
import { DemoConfig } from '../config.js';
import { SampleDataService } from './sample-data.service.js';

const app = await NestFactory.create(AppModule.with(new DemoConfig()), { logger: ['fatal'] });
await app.listen(0, '127.0.0.1');
await app.get(SampleDataService).playHistory();
await app.close();
