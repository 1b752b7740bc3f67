export type InstructionLayer = 'rules' | 'application' | 'agent' | 'style';

/** Says which instructions a model had, without their text. */
export interface InstructionsRecord {
  hash: string;
  layers: Record<InstructionLayer, { version: number; hash: string }>;
}
