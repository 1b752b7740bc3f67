import { Injectable } from '@nestjs/common';
import { Languages, type ServerTexts } from '../platform/index.js';
import { escapeHtml } from './console/console-page.js';
import { type HttpResponse, send, type WithHeaders } from './exchange.js';
import { PublicAddress, withOneSlash } from './public-address.service.js';
import { languageOf } from './read-request.js';

const HEADERS = {
  'Cache-Control': 'no-store',
  'Content-Security-Policy': "default-src 'none'; style-src 'unsafe-inline'",
  'Content-Type': 'text/html; charset=utf-8',
  'Referrer-Policy': 'no-referrer',
  'X-Content-Type-Options': 'nosniff',
};

const STYLE = `
:root { color-scheme: light dark; font: 1rem/1.5 system-ui, sans-serif }
main { max-width: 30rem; margin: 20vh auto 0; padding: 0 1rem }
h1 { font-size: 1.375rem; line-height: 1.25 }`;

/** A page for a person whose browser has ended up on a route of the API. */
@Injectable()
export class MessagePages {
  constructor(
    private readonly languages: Languages,
    private readonly address: PublicAddress,
  ) {}

  /** Its link comes from the host's options and never from the request, so nobody can point it elsewhere. */
  send(
    request: WithHeaders,
    response: HttpResponse,
    status: number,
    pick: (texts: ServerTexts) => { title: string; text: string },
  ): void {
    const { locales } = this.languages;
    const { language } = this.languages.choose([
      languageOf(request, locales) ?? locales[0] ?? 'en',
    ]);
    const texts = this.languages.serverTextsIn(language);
    const { title, text } = pick(texts);
    const wayBack = withOneSlash(this.address.console?.path ?? '/');
    const html = `<!doctype html>
<html lang="${language}" dir="${this.languages.dictionaryOf(language).direction}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>${escapeHtml(title)}</title>
<style>${STYLE}</style>
<main>
<h1>${escapeHtml(title)}</h1>
<p>${escapeHtml(text)}</p>
<p><a href="${escapeHtml(wayBack)}">${escapeHtml(texts.wayBack)}</a></p>
</main>
</html>`;
    send(response, status, HEADERS, html);
  }
}
