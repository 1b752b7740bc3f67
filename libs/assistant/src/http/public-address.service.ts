import { isIP } from 'node:net';
import { Injectable } from '@nestjs/common';
import { ApplicationConfig } from '@nestjs/core';
import { hostOf, McpSettings, OptionReader, Settings } from '../platform/index.js';
import { type ConsoleOptions, consoleSchema } from './console/console-page.js';
import type { HttpRequest } from './exchange.js';

const WITHOUT_PREFIX = '/api/assistant';
const BEHIND_PREFIX = '/assistant';

/** Where the assistant's routes are, seen from outside. */
@Injectable()
export class PublicAddress {
  readonly console?: ConsoleOptions;

  constructor(
    private readonly application: ApplicationConfig,
    private readonly settings: Settings,
    private readonly mcp: McpSettings,
    options: OptionReader,
  ) {
    this.console = options.read('console', consoleSchema);
  }

  /** The path that Nest is given. A host that keeps `/api/assistant` from its prefix wants it there. */
  get basePath(): string {
    const hasPrefix = withOneSlash(this.application.getGlobalPrefix()) !== '/';
    const usual = hasPrefix && !this.isExcluded(WITHOUT_PREFIX) ? BEHIND_PREFIX : WITHOUT_PREFIX;
    return this.settings.basePath ?? usual;
  }

  /** The base path, behind the host's global prefix unless the host has excluded it from that. */
  get apiPath(): string {
    const { basePath } = this;
    if (this.isExcluded(basePath)) return basePath;
    return withOneSlash(`${this.application.getGlobalPrefix()}/${basePath}`);
  }

  private isExcluded(basePath: string): boolean {
    const excluded = this.application.getGlobalPrefixOptions().exclude ?? [];
    return excluded.some(({ pathRegex }) => pathRegex.test(`${basePath}/status`));
  }

  /** It is `mcp.publicOrigin`, or else the request's own origin, which depends on which proxies the adapter trusts. */
  originOf({ protocol, host }: HttpRequest): string {
    return this.mcp.options.publicOrigin ?? URL.parse(`${protocol}://${host}`)?.origin ?? 'null';
  }

  urlOf(request: HttpRequest, route: string): string {
    return `${this.originOf(request)}${this.apiPath}/${route}`;
  }

  /** Stricter than `trusts`, because a stranger can point a host name of their own at this server. */
  admitsPageAt(request: HttpRequest, origin: string): boolean {
    if (!this.trusts(request, origin)) return false;
    const { publicOrigin, allowedOrigins } = this.mcp.options;
    const host = hostOf(new URL(origin));
    return (
      publicOrigin !== undefined ||
      allowedOrigins.includes(origin) ||
      host === 'localhost' ||
      isIP(host) !== 0
    );
  }

  /** Whether pages at `origin` are the application's own. */
  trusts(request: HttpRequest, origin: string): boolean {
    const own = [this.originOf(request), ...this.mcp.options.allowedOrigins];
    return origin !== 'null' && own.includes(origin);
  }
}

/** `assistant`, `/assistant` and `/assistant/` are the same path, as they are to Nest. */
export function withOneSlash(path: string): string {
  return `/${path.split('/').filter(Boolean).join('/')}`;
}
