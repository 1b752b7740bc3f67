import { setTimeout as sleep } from 'node:timers/promises';
import { Logger } from '@nestjs/common';
import { errorType, sha256 } from '../platform/index.js';
import { type AnswerCap, AnswerCaps } from './answer-caps.js';
import { BareTagHabit } from './bare-closing-tag.js';
import { DriverCache } from './drivers/driver-cache.js';
import type { Driver } from './drivers/driver.js';
import { imageRefusalIn, mayComeFromImage, withoutImageBytes } from './image-failure.js';
import type { AnswerRange, ModelRequest, ToolOffer } from './model-call.js';
import { knownWindowOf, originOf } from './model-identity.js';
import type { LoadedModel } from './model-loader.js';
import { type Attempts, ModelTelemetry } from './model-telemetry.js';
import { overflowIn } from './overflow.js';
import { toPrompt } from './prompt.js';
import { type ProviderError, readError } from './provider-error.js';
import { blamedTool, failureCodeOf, isTransient } from './provider-failure.js';
import { type ImageRefusal, type ImageTrial, RefusedImages } from './refused-images.js';
import { RefusedTools } from './refused-tools.js';
import { type Ending, ReplyDraft, UnusableReply } from './reply-draft.js';
import { retryDelayMs } from './retry-delay.js';
import { untilAborted } from './until-aborted.js';
import type { ModelOutput } from './usage.js';

const ASSUMED_WINDOW_TOKENS = 128_000;

const IMAGE_FAILURES = {
  unsupported: 'assistant-images-not-supported',
  refused: 'assistant-model-refused-image',
} as const;

export interface ModelResult {
  ending: Ending;
  /** One for each request that the provider charges for. */
  outputs: ModelOutput[];
  hasShownText: boolean;
}

export interface ModelListeners {
  onRefusedTool: (fingerprint: string) => void;
  /** Gets the provider's own error, which no log may hold. */
  onError: (error: unknown, request: ModelRequest) => void;
}

interface Patience {
  /** When the model has to have begun, retries included. */
  giveUpAt: number;
  /** How long it may then be silent, for as long as it has shown nothing. */
  idleMs: number;
}

/** One model of a profile: asks it, asks again where that may help, and learns its habits. */
export class ProviderModel {
  readonly origin: string;
  private readonly logger = new Logger('ChatModels');
  private readonly drivers: DriverCache;
  private readonly caps: AnswerCaps;
  private readonly refusedTools: RefusedTools;
  private readonly refusedImages = new RefusedImages();
  private readonly telemetry: ModelTelemetry;
  private readonly bareTags: BareTagHabit;
  private windowTokens: number;
  /** Some models never say why they stop. One that does, and then does not, was cut short. */
  private givesFinishReasons: boolean;

  /** `label` is the option that names this model, for the log. */
  constructor(
    readonly label: string,
    { model, server }: LoadedModel,
    contextWindow: number | undefined,
    private readonly listeners: ModelListeners,
  ) {
    this.origin = originOf(model);
    this.windowTokens = contextWindow ?? knownWindowOf(model) ?? ASSUMED_WINDOW_TOKENS;
    this.drivers = new DriverCache(model, server);
    this.caps = new AnswerCaps(model);
    this.bareTags = new BareTagHabit(this.origin);
    this.telemetry = new ModelTelemetry(model);
    this.refusedTools = new RefusedTools((toolId) => {
      this.logger.warn(`${label} does not accept the schema of tool ${toolId}, which is left out.`);
    });
    this.givesFinishReasons = this.drivers.givesFinishReasons;
  }

  get answerRange(): AnswerRange {
    return this.caps.range;
  }

  get window(): number {
    return this.windowTokens;
  }

  /** The same on every node, for as long as the model and the tool's schema stay the same. */
  fingerprintOf({ toolId, parameters }: ToolOffer): string {
    return sha256(JSON.stringify([this.label, this.origin, toolId, parameters]));
  }

  /** Gives up when a model that has shown nothing is silent for `patienceMs`. */
  async ask(request: ModelRequest, patienceMs = Infinity): Promise<ModelResult> {
    const attempts: Attempts = { drafts: [] };
    const patience = { giveUpAt: performance.now() + patienceMs, idleMs: patienceMs };
    const ending = await this.telemetry.trace(attempts, () =>
      this.keepAsking(request, attempts, patience),
    );
    // A provider goes on with a request that was cancelled before it had said anything.
    const cancelled = ending.outcome === 'aborted' && !attempts.failureType;
    const last = attempts.drafts.at(-1);
    const billed = attempts.drafts.filter(
      (draft) => draft.isBilled || (cancelled && draft === last),
    );
    return { ending, outputs: billed.map(({ output }) => output), hasShownText: !!last?.text };
  }

  private async keepAsking(
    request: ModelRequest,
    attempts: Attempts,
    patience: Patience,
  ): Promise<Ending> {
    let failures = 0;
    let cap = this.caps.for(request.maxAnswerTokens);
    const images = this.refusedImages.trialOf(request.transcript);
    while (!request.signal.aborted) {
      const tools = this.refusedTools.without(request.tools);
      const draft = new ReplyDraft(request.onText, request.onThinking, this.bareTags.isExpected);
      attempts.drafts.push(draft);
      attempts.failureType = undefined;
      try {
        const driver = this.drivers.for(tools);
        attempts.streams = driver.streams;
        await this.send(
          { ...request, transcript: images.transcript },
          driver,
          draft,
          cap,
          patience,
        );
        attempts.streams = driver.streams;
        if (draft.hasUpdates) this.caps.noteAnswer(cap);
        const ending = this.endingOf(request, driver, draft);
        // A filter that is set off by an earlier image would stop every later turn.
        if (ending.outcome === 'failed' && draft.text === '' && images.withholdMore('refused'))
          continue;
        if (ending.outcome === 'answered' || ending.outcome === 'calls-tools') images.noteAnswer();
        return ending;
      } catch (caught) {
        const error = readError(caught);
        const { sendsImages } = images;
        const thrown =
          sendsImages && !(caught instanceof UnusableReply)
            ? withoutImageBytes(caught, error)
            : caught;
        attempts.failureType = String(error.status ?? errorType(caught));
        this.noteWindow(error);
        if (draft.hasUpdates) return this.fail(request, thrown, error, draft);

        const tool = blamedTool(error, tools);
        if (tool) {
          this.refusedTools.add(tool);
          this.listeners.onRefusedTool(this.fingerprintOf(tool));
          this.listeners.onError(thrown, request);
          continue;
        }
        const refusal = sendsImages ? imageRefusalIn(error) : undefined;
        if (refusal && this.withholds(images, refusal, thrown, request)) continue;
        if (refusal) {
          images.noteFailure(refusal);
          return this.fail(request, thrown, error, draft, IMAGE_FAILURES[refusal]);
        }
        const otherCap = this.caps.after(cap, error);
        if (otherCap) {
          cap = otherCap;
          continue;
        }
        const delayMs = isTransient(error)
          ? retryDelayMs(++failures, error.retryAfterMs)
          : undefined;
        if (delayMs === undefined || performance.now() + delayMs >= patience.giveUpAt) {
          images.isInDoubt ||= isTransient(error);
          if (mayComeFromImage(error) && this.withholds(images, 'refused', thrown, request))
            continue;
          return this.fail(request, thrown, error, draft);
        }
        this.logger.warn(`${this.label} failed, and is asked again: ${describe(thrown, error)}.`);
        await untilAborted(request.signal, (signal) => sleep(delayMs, undefined, { signal }));
      }
    }
    return { outcome: 'aborted' };
  }

  private async send(
    request: ModelRequest,
    driver: Driver,
    draft: ReplyDraft,
    cap: AnswerCap | undefined,
    { giveUpAt, idleMs }: Patience,
  ): Promise<void> {
    const prompt = toPrompt(request, this.origin);
    await untilAborted(request.signal, (signal) => driver.send(prompt, draft, signal, cap), {
      dueAt() {
        if (draft.text !== '') return Infinity;
        return draft.updatedAt === undefined ? giveUpAt : draft.updatedAt + idleMs;
      },
      onDue() {
        draft.isGivenUp = true;
        return new UnusableReply(
          draft.hasUpdates
            ? 'it fell silent before its answer'
            : 'it did not begin to reply in time',
        );
      },
    });
  }

  private endingOf(request: ModelRequest, { streams }: Driver, draft: ReplyDraft): Ending {
    if (request.signal.aborted) return { outcome: 'aborted' };
    if (draft.finishReason !== undefined) this.givesFinishReasons = true;
    else if (streams && this.givesFinishReasons && !draft.isRefusal) {
      throw new UnusableReply('its stream ended without a finish reason');
    }
    const ending = draft.finish(request, this.origin, streams);
    this.bareTags.note(draft.hasBareTag, ending.outcome === 'answered');
    if (ending.outcome === 'failed') {
      this.logger.warn(
        `${this.label} failed with ${ending.code}: it declined, or a filter ended its reply.`,
      );
    } else if (ending.outcome === 'cut-off' && draft.text === '') {
      this.logger.warn(`${this.label} reached its token limit before it began to answer.`);
    }
    return ending;
  }

  private withholds(
    images: ImageTrial,
    refusal: ImageRefusal,
    thrown: unknown,
    request: ModelRequest,
  ): boolean {
    if (!images.withholdMore(refusal)) return false;
    this.logger.warn(`${this.label} failed on a request with images, and is asked with fewer.`);
    this.listeners.onError(thrown, request);
    return true;
  }

  private noteWindow(error: ProviderError): void {
    const stated = overflowIn(error)?.window;
    if (stated === undefined || stated >= this.windowTokens) return;
    this.windowTokens = stated;
    this.logger.log(
      `${this.label} says that it takes ${stated} tokens, so history is held to that.`,
    );
  }

  private fail(
    request: ModelRequest,
    thrown: unknown,
    error: ProviderError,
    { text }: ReplyDraft,
    code = failureCodeOf(error),
  ): Ending {
    this.logger.warn(
      `${this.label} failed with ${code}: ${describe(thrown, error)}. The error itself goes to your @ErrorReporter.`,
    );
    this.listeners.onError(thrown, request);
    // The caller asks again with less, which it cannot do once the window has ended an answer.
    if (code === 'assistant-context-too-long' && text !== '') return { outcome: 'cut-off' };
    return { outcome: 'failed', code };
  }
}

/** The class and the status only: a provider's message may quote the conversation. */
function describe(thrown: unknown, { status }: ProviderError): string {
  if (thrown instanceof UnusableReply) return thrown.message;
  return status === undefined ? errorType(thrown) : `${errorType(thrown)}, status ${status}`;
}
