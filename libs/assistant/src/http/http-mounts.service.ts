import { Injectable, Logger } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { Languages, Lifecycle, Settings, StartupProblems } from '../platform/index.js';
import { dictionaryServer } from './console/dictionary-server.js';
import { adapterOf } from './exchange.js';
import { HostServer } from './host-server.service.js';
import { mountConsole } from './mount-console.js';
import { PublicAddress, withOneSlash } from './public-address.service.js';

/** What the library puts on the host's HTTP server besides its controllers, under its own paths. */
@Injectable()
export class HttpMounts {
  constructor(
    private readonly host: HttpAdapterHost,
    private readonly server: HostServer,
    private readonly address: PublicAddress,
    private readonly settings: Settings,
    private readonly problems: StartupProblems,
    private readonly languages: Languages,
    lifecycle: Lifecycle,
  ) {
    lifecycle.on('check', () => this.mount());
    lifecycle.on('start', () => this.logAddresses());
  }

  private mount(): void {
    const type = adapterOf(this.host)?.getType();
    if (type === undefined) return;
    const adapter = this.server.adapter();
    if (adapter === undefined) {
      const problem = `is ${type}, and the assistant needs Express or Fastify`;
      this.problems.add('The HTTP adapter', problem);
      return;
    }
    adapter.afterRoutes();
    // Also when the assistant is off, so that the widget can say so in the person's language.
    adapter.serveBelow(
      withOneSlash(`${this.address.apiPath}/dictionary`),
      dictionaryServer(this.languages),
    );
    if (this.address.console && this.settings.enabled)
      mountConsole(adapter, this.address.console, this.address.apiPath, this.problems);
  }

  private logAddresses(): void {
    if (!adapterOf(this.host)) return;
    const addresses = [
      `The API is at ${this.address.apiPath}`,
      ...(this.address.console ? [`the console at ${this.address.console.path}`] : []),
      `the hub at ${this.settings.hubPath}`,
    ];
    new Logger('Assistant').log(new Intl.ListFormat('en-GB').format(addresses));
  }
}
