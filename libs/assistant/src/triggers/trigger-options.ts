export interface TriggerOptions {}
