import type {
  ActionRequest,
  Approval,
  Question,
  Receipt,
  TurnEvent,
  TurnStatus,
  TurnUsage,
} from './wire/index.js';

export interface TurnOutcome {
  events: TurnEvent[];
  /** What the model wrote in this stream, including what a snapshot brought. */
  text: string;
  /** The approval that the turn now waits for. Deferred ones are only among the events. */
  approval: Approval | null;
  /** The question that the turn now waits for. */
  question: Question | null;
  /** Present if the turn now waits for a page to run this. */
  action?: ActionRequest;
  /** `failed` also after an `error` event, and `queued` for a message that waits for a run. */
  status: TurnStatus;
  errorCode: string | null;
  /** `null` after an `error` event, and for a message that waits for a run. */
  usage: TurnUsage | null;
}

const UNFINISHED = { approval: null, question: null, usage: null };

export function outcomeOf({ reasonCode }: Receipt): TurnOutcome {
  const status = reasonCode === null ? 'queued' : 'failed';
  return { ...UNFINISHED, events: [], text: '', status, errorCode: reasonCode };
}

export async function collectTurn(stream: AsyncIterable<TurnEvent>): Promise<TurnOutcome> {
  const events: TurnEvent[] = [];
  let text = '';
  let approval: Approval | null = null;
  let question: Question | null = null;
  let action: ActionRequest | undefined;
  for await (const event of stream) {
    events.push(event);
    if (event.type === 'message.delta') text += event.data.text;
    if (event.type === 'approval.required') approval = event.data;
    if (event.type === 'question.asked') question = event.data;
    if (event.type === 'action.requested') action = event.data;
    if (event.type !== 'turn.snapshot') continue;
    text = '';
    for (const part of event.data.message.parts) {
      if (part.type === 'text') text += part.text;
      if (part.type === 'approval') approval = withoutType(part);
      if (part.type === 'question') {
        const { questionId, choices, expiresAt } = part;
        question = { questionId, question: part.question, choices, expiresAt };
      }
    }
  }
  const last = events.at(-1);
  if (last?.type === 'turn.completed') {
    const { status, errorCode, usage } = last.data;
    if (status !== 'waiting-for-approval') approval = null;
    if (status !== 'waiting-for-answer') question = null;
    const awaited = status === 'waiting-for-page' && { action };
    return { events, text, approval, question, ...awaited, status, errorCode, usage };
  }
  if (last?.type === 'error') {
    return { ...UNFINISHED, events, text, status: 'failed', errorCode: last.data.code };
  }
  throw new TypeError('This turn has already been read.');
}

function withoutType(part: Approval & { type?: 'approval' }): Approval {
  const approval = { ...part };
  delete approval.type;
  return approval;
}
