import { Injectable } from '@nestjs/common';
import {
  type ChatModel,
  type ChatProfile,
  HostCode,
  type ModelPrice,
  Settings,
  type StartupProblems,
} from '../platform/index.js';
import { imagesOf, leavingOut, placeOfAsked } from './images.js';
import type {
  ModelFailureCode,
  ModelReply,
  ModelRequest,
  ModelUsage,
  ToolOffer,
  UsageEstimate,
} from './model-call.js';
import { loadModel } from './model-loader.js';
import { type ModelListeners, ProviderModel } from './provider-model.js';
import { estimateUsage, fillsAllowance, settleUsage, totalOf } from './usage.js';

const UNAVAILABLE = 'assistant-model-unavailable';

/** No fallback is asked to get around a content filter, and a shorter prompt is the caller's to make. */
const FINAL: ModelFailureCode[] = ['assistant-model-refused', 'assistant-context-too-long'];

/** The share of the caller's time for which a model with a fallback may be silent before its answer. */
const PATIENCE = 1 / 3;

/** The models whose prompts are marked for a cache that charges for writing. */
const WRITES_CACHE = /anthropic|claude/;

interface LoadedProfile {
  /** In the order in which they are tried. */
  models: ProviderModel[];
  price: ModelPrice | undefined;
  takesImages: boolean;
}

/** The models of the host's chat profiles, behind one call that hides how providers differ. */
@Injectable()
export class ChatModels {
  private readonly profiles = new Map<string, LoadedProfile>();
  private readonly refusalListeners: ((fingerprint: string) => void)[] = [];

  constructor(
    private readonly hostCode: HostCode,
    private readonly settings: Settings,
  ) {}

  async load(profiles: Record<string, ChatProfile>, problems: StartupProblems): Promise<void> {
    for (const [name, profile] of Object.entries(profiles)) {
      const { model, fallback, price, contextWindow, images: takesImages = true } = profile;
      const models: ProviderModel[] = [];
      const add = async (where: string, source: ChatModel): Promise<void> => {
        const loaded = await loadModel(source, contextWindow);
        if ('problem' in loaded) problems.add(where, loaded.problem);
        else models.push(new ProviderModel(where, loaded, contextWindow, this.listenersFor(where)));
      };
      await add(`chatProfiles.${name}.model`, model);
      if (fallback !== undefined) await add(`chatProfiles.${name}.fallback`, fallback);
      this.profiles.set(name, { models, price, takesImages });
    }
  }

  /** Hears when a provider has refused a tool's schema. The listener must not throw. */
  onRefusal(listener: (fingerprint: string) => void): void {
    this.refusalListeners.push(listener);
  }

  /** For each model, the option that names it and what its refusal of `tool` would be known by. */
  fingerprintsOf(tool: ToolOffer): { model: string; fingerprint: string }[] {
    return [...this.profiles.values()]
      .flatMap(({ models }) => models)
      .map((model) => ({ model: model.label, fingerprint: model.fingerprintOf(tool) }));
  }

  estimate(request: ModelRequest): UsageEstimate {
    const { models = [], price } = this.profiles.get(request.profile) ?? {};
    // Any of the profile's models may answer, so the estimate covers them all.
    const answer = {
      least: Math.max(1, ...models.map(({ answerRange }) => answerRange.least)),
      most: Math.max(1, ...models.map(({ answerRange }) => answerRange.most)),
    };
    const writesCache = models.some(({ origin }) => WRITES_CACHE.test(origin));
    return estimateUsage(this.asTaken(request), answer, price, writesCache);
  }

  /** Never throws: whatever goes wrong is an outcome. */
  async call(given: ModelRequest): Promise<ModelReply> {
    const request = this.asTaken(given);
    const { models = [], price } = this.profiles.get(request.profile) ?? {};
    const patienceMs = PATIENCE * (request.timeoutMs ?? this.settings.limits.turnTimeoutMs);
    const billed: ModelUsage[] = [];
    const codes: ModelFailureCode[] = [];
    const allowance = request.maxAnswerTokens ?? Infinity;
    const bill = () => ({ usage: totalOf(billed), isFree: billed.length === 0 });
    const asked = given.transcript[placeOfAsked(given.transcript)];
    if (!this.takesImages(request.profile) && asked && imagesOf(asked).length > 0)
      return { outcome: 'failed', code: 'assistant-images-not-supported', ...bill() };

    for (const model of models) {
      // What a failed attempt has written comes out of the same allowance.
      const left = allowance - totalOf(billed).outputTokens;
      const isLast = model === models.at(-1);
      const { ending, outputs, hasShownText } = await model.ask(
        { ...request, maxAnswerTokens: Math.max(left, model.answerRange.least) },
        isLast ? Infinity : patienceMs,
      );
      billed.push(...outputs.map((output) => settleUsage(request, output, price)));
      const hasOnlyThought = ending.outcome === 'cut-off' && !hasShownText;
      if (hasOnlyThought && !isLast && !fillsAllowance(totalOf(billed), allowance)) continue;
      if (ending.outcome !== 'failed' || FINAL.includes(ending.code))
        return { ...ending, ...bill() };
      codes.push(ending.code);
      if (hasShownText) break;
    }
    // As long as one of the models may be back soon, the call is worth making again.
    const code = codes.includes(UNAVAILABLE) ? UNAVAILABLE : (codes[0] ?? UNAVAILABLE);
    return { outcome: 'failed', code, ...bill() };
  }

  /** How many tokens each of the profile's models takes, prompt and answer together. */
  windowOf(profile: string): number {
    const { models = [] } = this.profiles.get(profile) ?? {};
    return Math.min(...models.map(({ window }) => window));
  }

  /** False only if the host has said so. */
  takesImages(profile: string): boolean {
    return this.profiles.get(profile)?.takesImages ?? true;
  }

  private asTaken(request: ModelRequest): ModelRequest {
    if (this.takesImages(request.profile)) return request;
    const transcript = request.transcript.map((entry) => leavingOut(entry, () => 'unsupported'));
    return { ...request, transcript };
  }

  private listenersFor(source: string): ModelListeners {
    return {
      onRefusedTool: (fingerprint) => {
        for (const listener of this.refusalListeners) listener(fingerprint);
      },
      onError: (error, { scope }) => this.hostCode.tellReporters(error, { source, scope }),
    };
  }
}
