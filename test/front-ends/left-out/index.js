// Stands in for what CopilotKit needs only for diagrams, charts, icons and its inspector. Those
// packages make up most of its size, and take no part in talking to a server.

/** Shows Markdown as plain text. */
export const Streamdown = ({ children }) => children;
