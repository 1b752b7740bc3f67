import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Injectable, Logger, type OnModuleDestroy } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AgentConfiguration } from 'nest-assistant';
import { DemoConfig } from '../config.js';
import { Cast } from './cast.js';
import { playChats } from './chats.js';
import { connectMcpServer } from './mcp-server.js';
import { SampleProjectsRepository } from './sample-projects.repository.js';
import { SampleUsageRepository } from './sample-usage.repository.js';
import { playThreads } from './threads.js';

/** Makes history as people would: over HTTP, so the server must be listening. */
@Injectable()
export class SampleDataService implements OnModuleDestroy {
  private readonly stopping = new AbortController();
  private seeding?: Promise<void>;

  constructor(
    private readonly config: DemoConfig,
    private readonly http: HttpAdapterHost,
    private readonly projects: SampleProjectsRepository,
    private readonly usage: SampleUsageRepository,
    private readonly agents: AgentConfiguration,
  ) {}

  /** `isRehearsed` says that this start has made a database with the history in it. */
  seedInBackground(isRehearsed: boolean): void {
    this.seeding = this.seed(isRehearsed);
  }

  /** False if it has been played before, by any node. */
  async playHistory(): Promise<boolean> {
    if (!(await this.projects.add())) return false;
    const cast = this.cast();
    await playThreads(cast, this.agents);
    await this.usage.spreadOverDays(await playChats(cast));
    return true;
  }

  /** It waits, so that an override of the sample's is dropped while the database is still there. */
  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.seeding;
  }

  private async seed(isRehearsed: boolean): Promise<void> {
    try {
      const isNew = this.config.sample === 'live' ? await this.playHistory() : isRehearsed;
      if (!isNew) return;
      // No part of the history, since it needs the address that the demo really has.
      await connectMcpServer(this.cast());
      console.log('The sample data is ready.');
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      new Logger('Demo').warn(`The sample data is incomplete. ${(error as Error).message}`);
    }
  }

  private cast(): Cast {
    return new Cast(this.ownOrigin(), this.config.webhookSecret, this.stopping.signal);
  }

  private ownOrigin(): string {
    const server = this.http.httpAdapter.getHttpServer() as Server;
    const { address, family, port } = server.address() as AddressInfo;
    if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }
}
