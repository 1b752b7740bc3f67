import type { Approval } from './approval.js';
import type { Message, Question, ToolCallPart, TurnStatus } from './conversation.js';
import type { ErrorBody } from './errors.js';
import type { TurnUsage } from './usage.js';

/** The data of each event of a turn's stream, by the event's name. */
export interface TurnEventData {
  /** Opens the stream of a message, decision or answer. After a pause it repeats the ids, and the same message goes on. */
  'turn.started': { turnId: string; userMessageId: string; assistantMessageId: string };
  /** Opens a stream that joins a turn, with the assistant message so far. A later one replaces it. */
  'turn.snapshot': { turnId: string; message: Message };
  'message.delta': { messageId: string; text: string };
  'tool.started': Pick<
    ToolCallPart,
    'invocationId' | 'toolId' | 'toolVersion' | 'displayName' | 'argumentsPreview' | 'grantSource'
  >;
  'tool.completed': Pick<ToolCallPart, 'invocationId' | 'status' | 'resultCode' | 'resultPreview'>;
  /** Comes instead of `tool.completed` when the call has to wait. After a deferred one the turn goes on. */
  'approval.required': Approval;
  /**
   * An approval has a new status, or an edit has made a new one. One that is `approved` puts its
   * call back to `running`, with the approval's `argumentsPreview`.
   */
  'approval.updated': Approval;
  'question.asked': Question;
  'question.answered': { questionId: string; choice: string };
  'turn.completed': {
    turnId: string;
    status: TurnStatus;
    usage: TurnUsage;
    errorCode: string | null;
  };
  /** Ends the stream when the turn's end could not be recorded. */
  error: ErrorBody;
}

/** Later releases add events: ignore those that you do not know. */
export type TurnEvent = {
  [Type in keyof TurnEventData]: { type: Type; data: TurnEventData[Type] };
}[keyof TurnEventData];
