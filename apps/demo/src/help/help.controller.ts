import { Controller, Get, Header } from '@nestjs/common';
import { ApiExcludeController } from '@nestjs/swagger';
import { ARTICLES } from './articles.js';

/** The page that a citation links to. The articles are the demo's own words, and have no markup. */
@ApiExcludeController()
@Controller('help')
export class HelpController {
  @Get()
  @Header('Content-Security-Policy', "default-src 'self'")
  page(): string {
    const sections = ARTICLES.map(
      ({ id, title, text }) => `<section id="${id}"><h2>${title}</h2><p>${text}</p></section>`,
    );
    return `<!doctype html>
<html lang="en">
  <meta charset="utf-8" />
  <meta name="viewport" content="width=device-width, initial-scale=1" />
  <title>Help · nest-assistant demo</title>
  <link rel="icon" href="/icon.svg" type="image/svg+xml" />
  <link rel="stylesheet" href="/demo.css" />
  <header><a class="brand" href="/">Projects</a></header>
  <main><h1>Help</h1>${sections.join('')}</main>
</html>`;
  }
}
