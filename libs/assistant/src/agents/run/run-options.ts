export interface RunOptions {}
