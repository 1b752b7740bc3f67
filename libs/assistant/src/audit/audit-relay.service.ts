import { setTimeout as sleep } from 'node:timers/promises';
import { Injectable } from '@nestjs/common';
import { TimeoutError } from '../core/deadline.js';
import { HostCode } from '../core/host/host-code.service.js';
import { type HostClass, HostProviders } from '../core/host/host-providers.service.js';
import { Lifecycle } from '../core/lifecycle.service.js';
import { logFailure } from '../core/log-failure.js';
import { Settings } from '../core/options/settings.service.js';
import { Maintenance } from '../core/queue/maintenance.service.js';
import type { AuditEventEntity } from './audit-event.entity.js';
import type { AuditEvent } from './audit-event.js';
import { AUDIT_SINK, type AuditSink } from './audit-sink.decorator.js';
import { AuditRepository } from './audit.repository.js';

const BATCH_SIZE = 100;
const SINK_TIMEOUT_MS = 30_000;
const POLL_MS = 250;

/** How long after an event was made its commit is watched for. Maintenance finds a later one. */
const WATCH_MS = 1000;

/** Hands committed audit events to the host's sinks, apart from the work that they describe. */
@Injectable()
export class AuditRelay {
  private readonly stopping = new AbortController();
  private sinks: HostClass<AuditSink>[] = [];
  private watchUntil = 0;
  private watching?: Promise<void>;
  private relaying?: Promise<void>;

  constructor(
    private readonly repository: AuditRepository,
    private readonly providers: HostProviders,
    private readonly hostCode: HostCode,
    private readonly settings: Settings,
    maintenance: Maintenance,
    lifecycle: Lifecycle,
  ) {
    maintenance.register('Relaying audit events', async () => {
      // A pass that is under way may have looked before the newest commit.
      await this.relaying;
      await this.relay();
    });
    lifecycle.on('load', () => this.load());
    lifecycle.on('drain', () => this.stop());
  }

  get hasSinks(): boolean {
    return this.sinks.length > 0;
  }

  private load(): void {
    this.sinks = this.providers.classes(AUDIT_SINK).map((sink, index, all) => {
      const isNameTaken = all.findIndex(({ where }) => where === sink.where) < index;
      return isNameTaken ? { ...sink, where: `${sink.where}#${index}` } : sink;
    });
  }

  expectEvent(): void {
    if (!this.hasSinks) return;
    this.watchUntil = performance.now() + WATCH_MS;
    this.watching ??= this.watch().finally(() => (this.watching = undefined));
  }

  private async stop(): Promise<void> {
    this.stopping.abort();
    await this.relaying;
  }

  private async watch(): Promise<void> {
    for (let isLastLook = false; !isLastLook && !this.stopping.signal.aborted;) {
      await sleep(POLL_MS, undefined, { ref: false });
      const { watchUntil } = this;
      const isOver = performance.now() > watchUntil;
      await this.relay();
      isLastLook = isOver && watchUntil === this.watchUntil;
    }
  }

  private relay(): Promise<void> {
    return (this.relaying ??= this.relayAllDue()
      .catch((error: unknown) => {
        logFailure('Relaying audit events', error);
      })
      .finally(() => (this.relaying = undefined)));
  }

  private async relayAllDue(): Promise<void> {
    const { leaseDurationMs, maintenanceIntervalMs } = this.settings.limits;
    while (this.hasSinks && !this.stopping.signal.aborted) {
      const rows = await this.repository.claimDue(BATCH_SIZE, leaseDurationMs);
      if (rows.length === 0) return;
      await Promise.all(this.sinks.map((sink) => this.deliver(rows, sink)));
      const deliveries = rows.map(({ id, relayedTo }) => ({
        id,
        relayedTo: relayedTo ?? [],
        isComplete: this.sinks.every(({ where }) => relayedTo?.includes(where)),
      }));
      await this.repository.recordDeliveries(deliveries, maintenanceIntervalMs);
      const isAnyComplete = deliveries.some(({ isComplete }) => isComplete);
      if (rows.length < BATCH_SIZE || !isAnyComplete) return;
    }
  }

  /** An event that a sink refuses does not hold back the next; a sink that hangs is left alone. */
  private async deliver(rows: AuditEventEntity[], sink: HostClass<AuditSink>): Promise<void> {
    const { signal } = this.stopping;
    for (const row of rows.filter(({ relayedTo }) => !relayedTo?.includes(sink.where))) {
      const scope = { tenantId: row.tenantId || undefined };
      const call = { source: `${sink.where}.receive`, scope, timeoutMs: SINK_TIMEOUT_MS, signal };
      try {
        await this.hostCode.call(call, () => sink.instance.receive(toAuditEvent(row)));
        (row.relayedTo ??= []).push(sink.where);
      } catch (error) {
        if (error instanceof TimeoutError || signal.aborted) return;
      }
    }
  }
}

function toAuditEvent(row: AuditEventEntity): AuditEvent {
  const { id, type, actorId, agentId, channel, details } = row;
  const at = row.occurredAt.toISOString();
  return { id, type, at, tenantId: row.tenantId || null, actorId, agentId, channel, ...details };
}
