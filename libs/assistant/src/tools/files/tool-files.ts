/** A file of the conversation. Its content is text from outside, so treat it as you would any upload. */
export interface ToolFile {
  id: string;
  name: string;
  /** As its content has it, whatever the upload called it. */
  mediaType: string;
  /** In bytes. */
  size: number;
  /** As they were uploaded. */
  bytes(): Promise<Buffer>;
  /** All of it, as the model reads it. Throws a `ToolError` for an image. */
  text(): Promise<string>;
}

/** The files of the conversation in which a call is made. An MCP client's call and a consulted agent's have none. */
export interface ToolFiles {
  /** Those that people have sent, oldest first. */
  list(): Promise<ToolFile[]>;
  /** Throws a `ToolError` with the code `assistant-file-not-found`, which the model can act on. */
  get(id: string): Promise<ToolFile>;
}
