import { Injectable } from '@nestjs/common';
import { deletionSchema, LiveConfiguration, PolicyChoices } from '../../../agents/index.js';
import { Author, isStoredAs, parseFields, refusalOf } from '../../../governance/index.js';
import {
  type Actor,
  AssistantError,
  invalidField,
  OutboundGuard,
} from '../../../platform/index.js';
import type {
  McpServer,
  McpServerFields,
  McpServerTest,
  McpTool,
  RefusalCode,
} from '../../../wire.js';
import { ChangeServer } from '../../store/change-server.transition.js';
import { McpServersRepository } from '../../store/mcp-servers.repository.js';
import { McpToolEntity, purposeFor, type RemoteServer, toolIdOf } from '../../store/tables.js';
import { Credentials } from '../remote/credentials.service.js';
import { notForwarded, RemoteFailure, rethrowAsRefusal } from '../remote/remote-failure.js';
import { RemoteRequests } from '../remote/remote-requests.service.js';
import { Vault } from '../vault.service.js';
import {
  type GivenServerFields,
  newServerSchema,
  serverChangeSchema,
  toolChangeSchema,
} from './server-input.schema.js';

const DEFAULTS = {
  authMode: 'none',
  headerName: null,
  oauthConnections: 'either',
  oauthClientId: null,
  oauthScope: null,
  requiredPolicy: null,
  isTrustedWithData: false,
  isEnabled: true,
} as const;

const CONFLICT = 'assistant-version-conflict';

/** What an administrator does with a remote server: saves it, finds out its tools, and says what each of them is. */
@Injectable()
export class ServerEditor {
  constructor(
    private readonly servers: McpServersRepository,
    private readonly change: ChangeServer,
    private readonly credentials: Credentials,
    private readonly remote: RemoteRequests,
    private readonly vault: Vault,
    private readonly outbound: OutboundGuard,
    private readonly policyChoices: PolicyChoices,
    private readonly configuration: LiveConfiguration,
  ) {}

  async list(): Promise<McpServer[]> {
    return (await this.servers.list()).map(toMcpServer);
  }

  async create(
    author: Author,
    input: unknown,
    whenTaken: RefusalCode = 'assistant-mcp-server-exists',
  ): Promise<McpServer> {
    const given = parseFields(newServerSchema, input);
    const fields = serverFieldsOf({ ...DEFAULTS, ...given });
    await this.expectAllowed(fields);
    const secret = this.sealed({ id: given.id, url: fields.url }, given, null);
    const created = await this.servers.create(author, given.id, { ...fields, secret });
    return this.applied(created, whenTaken);
  }

  async save(author: Author, id: string, input: unknown): Promise<McpServer> {
    const { expectedVersion, isRepeatable, ...given } = parseFields(serverChangeSchema, input);
    if (isRepeatable) {
      const stored = (await this.servers.list()).find((server) => server.id === id);
      if (stored && this.holds(stored, given)) return toMcpServer(stored);
    }
    if (expectedVersion === 0) return this.create(author, { ...given, id }, CONFLICT);
    const before = await this.servers.require(id);
    if (before.version !== expectedVersion) throw new AssistantError(CONFLICT);
    const fields = serverFieldsOf({ ...before, ...given });
    await this.expectAllowed(fields, before);

    const differs = (...names: (keyof McpServerFields)[]): boolean =>
      names.some((name) => fields[name] !== before[name]);
    const hasMoved = new URL(fields.url).origin !== new URL(before.url).origin;
    // An OAuth client's secret is for the issuer, and any other is for the server.
    const isForAnother =
      hasMoved || (fields.authMode === 'oauth') !== (before.authMode === 'oauth');
    const secret = this.sealed({ id, url: fields.url }, given, isForAnother ? null : before.secret);
    // Trust was given to the old address, and does not move along unless it is given again.
    const isTrustedWithData = given.isTrustedWithData ?? (before.isTrustedWithData && !hasMoved);
    const isOtherClient = hasMoved || differs('authMode', 'oauthClientId');
    const isRetargeted = isOtherClient || differs('url', 'oauthConnections');
    const content = { ...fields, isTrustedWithData, secret };
    const differences = { hasMoved, isOtherClient, isRetargeted };
    const result = await this.change.replace(author, before, content, differences);
    return this.applied(result.outcome === 'replaced' ? result.server : undefined, CONFLICT);
  }

  async delete(author: Author, id: string, input: unknown): Promise<void> {
    const { expectedVersion } = parseFields(deletionSchema, input);
    await this.servers.require(id);
    await this.applied(await this.servers.delete(author, id, expectedVersion), CONFLICT);
  }

  async listTools(serverId: string): Promise<McpTool[]> {
    await this.servers.require(serverId);
    return (await this.servers.toolsOf(serverId)).map(toMcpTool);
  }

  async test(administrator: Actor, serverId: string): Promise<McpServerTest> {
    const server = await this.servers.require(serverId);
    try {
      const { length } = await this.remote.listTools(server, administrator);
      return { ok: true, code: null, message: null, toolCount: length };
    } catch (error) {
      if (!(error instanceof RemoteFailure)) throw error;
      return { ok: false, code: error.code, message: error.message, toolCount: 0 };
    }
  }

  async sync(author: Author, administrator: Actor, serverId: string): Promise<McpTool[]> {
    const server = await this.servers.require(serverId);
    const listed = await this.remote.listTools(server, administrator).catch(rethrowAsRefusal);
    const { outcome } = await this.change.syncTools(author, server, listed);
    if (outcome === 'lost-race') throw new AssistantError(CONFLICT);
    await this.configuration.refresh();
    return this.listTools(serverId);
  }

  async saveTool(author: Author, serverId: string, name: string, input: unknown): Promise<McpTool> {
    const { expectedVersion, isRepeatable, ...given } = parseFields(toolChangeSchema, input);
    await this.servers.require(serverId);
    const tool = await this.servers.findTool(serverId, name);
    if (tool === null) throw new AssistantError('assistant-mcp-tool-not-found');
    const current = toMcpTool(tool);
    // A sync that finds a tool changed turns it off, and that must not pass for the person's own save.
    if (isRepeatable && !tool.isChanged && isStoredAs({ ...current, ...given }, current))
      return current;
    if (tool.version !== expectedVersion) throw new AssistantError(CONFLICT);
    const obstacle = given.isEnabled && obstacleTo(tool);
    if (obstacle) throw invalidField('isEnabled', 'not-allowed', obstacle);

    const choice = { descriptionOverride: tool.descriptionOverride, ...given };
    const saved = await this.servers.saveTool(author, tool, choice);
    if (saved === undefined) throw new AssistantError(CONFLICT);
    await this.configuration.refresh();
    return toMcpTool(saved);
  }

  /** What stays as it was is not judged again, so a server can be turned off whatever the options now say. */
  private async expectAllowed(wanted: McpServerFields, current?: McpServerFields): Promise<void> {
    const { url, authMode, requiredPolicy } = wanted;
    if (requiredPolicy !== current?.requiredPolicy) {
      const faults = this.policyChoices.faultsOf('requiredPolicy', requiredPolicy);
      if (faults.length > 0) throw refusalOf(faults);
    }
    if (url === current?.url && authMode === current.authMode) return;
    await this.outbound.check(url);
    if (authMode === 'oauth') this.vault.expectKey('authMode');
    if (authMode === 'forward-user-token' && !this.credentials.mayForwardTo(url))
      throw notForwarded().toRefusal();
  }

  private holds(server: RemoteServer, { secret, ...given }: GivenServerFields): boolean {
    if (!isStoredAs(serverFieldsOf({ ...server, ...given }), serverFieldsOf(server))) return false;
    if (secret === undefined || secret === null) return true;
    if (server.secret === null) return secret === '';
    return secret === this.vault.open(server.secret, purposeFor(server, 'secret'));
  }

  private sealed(
    server: Pick<RemoteServer, 'id' | 'url'>,
    { secret }: GivenServerFields,
    kept: string | null,
  ): string | null {
    if (secret === undefined || secret === null) return kept;
    return secret === '' ? null : this.vault.seal(secret, purposeFor(server, 'secret'));
  }

  private async applied(saved: RemoteServer | undefined, refusal: RefusalCode): Promise<McpServer> {
    if (saved === undefined) throw new AssistantError(refusal);
    await this.configuration.refresh();
    return toMcpServer(saved);
  }
}

/** Only the fields, whatever else `server` holds. */
function serverFieldsOf(server: McpServerFields): McpServerFields {
  return {
    displayName: server.displayName,
    url: server.url,
    authMode: server.authMode,
    headerName: server.headerName,
    oauthConnections: server.oauthConnections,
    oauthClientId: server.oauthClientId,
    oauthScope: server.oauthScope,
    requiredPolicy: server.requiredPolicy,
    isTrustedWithData: server.isTrustedWithData,
    isEnabled: server.isEnabled,
  };
}

function toMcpServer(server: RemoteServer): McpServer {
  const { failures: count, failureCode: code, failureMessage: message, failedAt } = server;
  return {
    id: server.id,
    version: server.version,
    ...serverFieldsOf(server),
    hasSecret: server.secret !== null,
    failure:
      count > 0 && code && message && failedAt
        ? { code, message, count, at: failedAt.toISOString() }
        : null,
    syncedAt: server.syncedAt?.toISOString() ?? null,
    updatedAt: server.updatedAt.toISOString(),
  };
}

function toMcpTool(tool: McpToolEntity): McpTool {
  const { remoteName, description, descriptionOverride, inputSchema, isEnabled, effect, version } =
    tool;
  const listedAs = tool.isChanged ? 'schema-changed' : 'available';
  return {
    remoteName,
    toolId: toolIdOf(tool),
    description,
    descriptionOverride,
    inputSchema,
    isEnabled,
    effect,
    status: tool.isMissing ? 'missing' : listedAs,
    problem: obstacleTo(tool),
    version,
  };
}

/** Why the tool cannot be enabled. */
function obstacleTo({ isMissing, inputSchema }: McpToolEntity): string | undefined {
  if (isMissing) return 'The server no longer lists the tool.';
  return inputSchema === null
    ? "The tool's input schema is over 64 KB, or over 32 levels deep."
    : undefined;
}
