export type MemoryChange = 'remember' | 'forget';

/** What a call of this tool does to the person's memories, if anything. */
export function memoryChangeOf({ toolId }: { toolId: string }): MemoryChange | undefined {
  return /^assistant\.person\.(remember|forget)$/.exec(toolId)?.[1] as MemoryChange | undefined;
}
