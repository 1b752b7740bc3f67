// The hub's sockets, AG-UI, the AI SDK's stream, and MCP in both directions.
export { AgUiModule } from './ag-ui/ag-ui.module.js';
export { AiSdkModule } from './ai-sdk/ai-sdk.module.js';
export { HubModule } from './hub/hub.module.js';
export { McpClientModule } from './mcp-client/mcp-client.module.js';
export { type McpHealth, McpHealthIndicator } from './mcp-client/mcp-health.indicator.js';
export { McpServerModule } from './mcp-server/mcp-server.module.js';
