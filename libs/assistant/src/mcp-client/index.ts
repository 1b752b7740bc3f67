export { type McpHealth, McpHealthIndicator } from './mcp-health.indicator.js';
