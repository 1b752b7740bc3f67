import { Injectable, type Type } from '@nestjs/common';
import { HttpAdapterHost, ModulesContainer } from '@nestjs/core';
import { Settings } from '../platform/index.js';
import type { Adapter, OwnBody } from './adapter.js';
import { routesOf } from './endpoints/controller.decorators.js';
import { adapterOf } from './exchange.js';
import { ExpressServer } from './express/express-server.js';
import { FastifyServer } from './fastify/fastify-server.js';
import { PublicAddress } from './public-address.service.js';

/** The host's HTTP server, whichever adapter it has. */
@Injectable()
export class HostServer {
  private readonly bodies = new Map<string, OwnBody>();
  private chosen?: Adapter;

  constructor(
    private readonly host: HttpAdapterHost,
    private readonly modules: ModulesContainer,
    private readonly address: PublicAddress,
    private readonly settings: Settings,
  ) {
    // Nest constructs providers before `main.ts` and Nest itself add their parsers, which Express
    // runs in order. A testing module gets its adapter later, and early releases of Nest 11 do not
    // announce that.
    if (this.adapter() === undefined)
      (host as Partial<HttpAdapterHost>).init$?.subscribe(() => this.adapter());
  }

  /** `undefined` in an application without a server, or with one that the library does not know. */
  adapter(): Adapter | undefined {
    return (this.chosen ??= this.choose());
  }

  /** Keeps the host's parsers, with their own limits, from reading a POST or a PUT. `where` is a key of `OwnBodies`. */
  keepBodyFromHost(where: string, how: OwnBody): void {
    if (this.settings.enabled) this.bodies.set(where, how);
  }

  /** Whether a parser of the host's reads the body of `route` first, and keeps no bytes. */
  async isTooLateForBytes(route: string): Promise<boolean> {
    return (await this.adapter()?.dropsBytesAt?.(`${this.address.apiPath}/${route}`)) ?? false;
  }

  private choose(): Adapter | undefined {
    const nest = adapterOf(this.host);
    switch (nest?.getType()) {
      case 'express':
        return new ExpressServer(nest, this.address, this.bodies);
      case 'fastify':
        return new FastifyServer(nest, this.address, this.bodies, this.ownPaths());
      default:
        return undefined;
    }
  }

  private ownPaths(): string[] {
    return [...this.modules.values()]
      .flatMap(({ controllers }) => [...controllers.values()])
      .flatMap(({ metatype }) => routesOf(metatype as Type))
      .map(({ path }) => path);
  }
}
