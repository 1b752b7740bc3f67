export interface QueueOptions {}
