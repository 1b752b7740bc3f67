import type { IncomingMessage } from 'node:http';
import { Injectable } from '@nestjs/common';
import { type AbstractHttpAdapter, HttpAdapterHost } from '@nestjs/core';
import { Settings } from '../core/options/settings.service.js';

/**
 * Keeps the host's JSON parser, whose limit a long chat outgrows, from reading an AG-UI request. It
 * gives the body a JSON media type that such a parser passes over, and the guard then reads it, so
 * a large body is held only for someone who has signed in.
 */
@Injectable()
export class ParserBypass {
  private readonly route: RegExp;

  constructor(
    private readonly host: HttpAdapterHost,
    settings: Settings,
  ) {
    // Not anchored at the start, since the host has yet to set its global prefix.
    const basePath = settings.basePath.replace(/\/$/, '').replaceAll('.', '\\.');
    this.route = new RegExp(`^[^?]*${basePath}/ag-ui/[^/?]+/?(\\?|$)`, 'i');
    if (!settings.enabled) return;
    // Providers are constructed before any parser is added. A testing module gets its adapter later.
    if (this.adapter) this.mount();
    else (host as Partial<HttpAdapterHost>).init$?.subscribe(() => this.mount());
  }

  private get adapter(): AbstractHttpAdapter | undefined {
    const adapter = this.host.httpAdapter as AbstractHttpAdapter | null | undefined;
    return adapter?.getType() === 'express' ? adapter : undefined;
  }

  private mount(): void {
    this.adapter?.use(
      ({ method, url = '', headers }: IncomingMessage, _: unknown, next: () => void) => {
        const type = headers['content-type'];
        if (method === 'POST' && type !== undefined && this.route.test(url))
          headers['content-type'] = type.replace(/^application\/json\b/i, 'application/ag-ui+json');
        next();
      },
    );
  }
}
