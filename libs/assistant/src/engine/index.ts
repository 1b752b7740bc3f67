// The one loop of model and tools, and the record of its turns.
export { ActiveTurns } from './active-turns.service.js';
export { Briefings } from './briefings.service.js';
export { withTitlesForMarks } from './citations.js';
export { EngineModule } from './engine.module.js';
export {
  type CallRecord,
  type Journal,
  type OpenCall,
  outcomeOf,
  type TurnOutcome,
} from './journal.js';
export { pendingActionOf } from './page-actions.js';
export { MAX_SUMMARY_CHARS, threadBlocks } from './prompt/blocks.js';
export type { Contribution, TurnContext } from './prompt/context.js';
export { type History, historyOf, type Past } from './prompt/history.js';
export { readNotes, readScreen } from './prompt/screen.js';
export { TurnContextProvider } from './prompt/situation.service.js';
export { awaitingResult, toolResult } from './prompt/tool-result.js';
export { type Resumption, Resumptions } from './resumptions.service.js';
export { searchTool } from './search/search-tool.js';
export { ToolSearch } from './search/tool-search.service.js';
export { HistoriesRepository } from './store/histories.repository.js';
export { LeaseRun, type Postponement } from './store/lease-run.transition.js';
export { answeringAction, claimingAction } from './store/page-wait.js';
export { RecordCall } from './store/record-call.transition.js';
export { SituationsRepository } from './store/situations.repository.js';
export { type Replacement, StartTurn, titleOf } from './store/start-turn.transition.js';
export {
  type Checkpoint,
  type ConsultationResult,
  type RecordedSituation,
  type TurnEnd,
  type TurnIdentity,
  TURNS_VIEW,
  type TurnTotals,
} from './store/tables.js';
export { dropCheckpoints } from './store/turn-records.js';
export { type OpenTurn, TurnsRepository, type TurnState } from './store/turns.repository.js';
export { Summaries } from './summaries/summaries.service.js';
export { type Asking, ToolStep } from './tool-step.service.js';
export { TurnCloser } from './turn-closer.service.js';
export { TurnEngine } from './turn-engine.service.js';
export { approvalEvent, completion } from './turn-events.js';
export { TurnRecorder } from './turn-recorder.service.js';
export {
  CANCELLED,
  failed,
  newCheckpoint,
  newTurn,
  totalsOf,
  Turn,
  type TurnDriver,
  TurnFailure,
  type TurnListener,
  unstoredTurn,
} from './turn.js';
