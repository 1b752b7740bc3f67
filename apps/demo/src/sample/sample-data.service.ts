import type { Server } from 'node:http';
import type { AddressInfo } from 'node:net';
import { Injectable, Logger, type OnModuleDestroy, type OnModuleInit } from '@nestjs/common';
import { HttpAdapterHost } from '@nestjs/core';
import { AgentConfiguration } from 'nest-assistant';
import { DemoConfig } from '../config.js';
import { Cast } from './cast.js';
import { playChats } from './chats.js';
import { SampleProjectsRepository } from './sample-projects.repository.js';
import { playThreads } from './threads.js';

/** Makes history as people would: over HTTP, once the server listens, so that start-up does not wait. */
@Injectable()
export class SampleDataService implements OnModuleInit, OnModuleDestroy {
  private readonly stopping = new AbortController();
  private seeding?: Promise<void>;

  constructor(
    private readonly config: DemoConfig,
    private readonly http: HttpAdapterHost,
    private readonly projects: SampleProjectsRepository,
    private readonly agents: AgentConfiguration,
  ) {}

  onModuleInit(): void {
    if (!this.config.hasSampleData) return;
    this.http.listen$.subscribe(() => {
      this.seeding = this.seed();
    });
  }

  /** It waits, so that an override of the sample's is dropped while the database is still there. */
  async onModuleDestroy(): Promise<void> {
    this.stopping.abort();
    await this.seeding;
  }

  private async seed(): Promise<void> {
    try {
      if (!(await this.projects.add())) return;
      const cast = new Cast(this.ownOrigin(), this.config.webhookSecret, this.stopping.signal);
      await playThreads(cast, this.agents);
      await playChats(cast);
      console.log('The sample data is ready.');
    } catch (error) {
      if (this.stopping.signal.aborted) return;
      new Logger('Demo').warn(`The sample data is incomplete. ${(error as Error).message}`);
    }
  }

  private ownOrigin(): string {
    const server = this.http.httpAdapter.getHttpServer() as Server;
    const { address, family, port } = server.address() as AddressInfo;
    if (address === '0.0.0.0' || address === '::') return `http://127.0.0.1:${port}`;
    return `http://${family === 'IPv6' ? `[${address}]` : address}:${port}`;
  }
}
