import { fileURLToPath } from 'node:url';
import { ValidationPipe } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import type { NestExpressApplication } from '@nestjs/platform-express';
import { DocumentBuilder, SwaggerModule } from '@nestjs/swagger';
import compression from 'compression';
import serveStatic from 'serve-static';
import { AppModule } from './app.module.js';
import { DemoConfig } from './config.js';
import { FlatBodyPipe } from './flat-body.pipe.js';
import { SampleDataService } from './sample/sample-data.service.js';
import { prepareSampleDatabase } from './sample/sample-database.js';
import { STAND_IN_NOTICE } from './stand-in/stand-in.model.js';

/** From the built file, in `dist/apps/demo/src`. */
const PAGES = fileURLToPath(new URL('../../../../apps/demo/public', import.meta.url));

async function main(): Promise<void> {
  const config = new DemoConfig();
  const isRehearsed = await prepareSampleDatabase(config);
  await config.storage.open?.();
  const app = await NestFactory.create<NestExpressApplication>(AppModule.with(config), {
    logger: ['warn', 'error', 'fatal'],
    abortOnError: false,
  });
  app.use(compression());
  const pages = serveStatic(PAGES, {
    setHeaders: (response) => response.setHeader('Content-Security-Policy', "default-src 'self'"),
  });
  // Only top-level paths, so that a request to the API never waits for the disk.
  app.getHttpAdapter().getInstance().get('/{:file}', pages);
  app.useGlobalPipes(new FlatBodyPipe(), new ValidationPipe({ whitelist: true }));
  const about = new DocumentBuilder().setTitle('nest-assistant demo').addBearerAuth().build();
  SwaggerModule.setup('api/docs', app, () => SwaggerModule.createDocument(app, about), {
    jsonDocumentUrl: 'api/openapi.json',
    raw: ['json'],
  });
  app.enableShutdownHooks();
  await app.listen(config.port, config.host);
  app.get(SampleDataService).seedInBackground(isRehearsed);

  console.log(config.model ? `The model is ${config.model}.` : STAND_IN_NOTICE);
  console.log(`Open ${await app.getUrl()}`);
}

try {
  await main();
} catch (error) {
  console.error(
    `The demo did not start. ${(error as Error).message || String((error as NodeJS.ErrnoException).code)}`,
  );
  process.exit(1);
}
