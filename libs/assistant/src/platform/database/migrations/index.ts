import { createChat } from './1798156800000-create-chat.js';
import { addQuestions } from './1798243200001-add-questions.js';
import { addAdministration } from './1798243200002-add-administration.js';
import { addHub } from './1798243200003-add-hub.js';
import { addNotifications } from './1798243200004-add-notifications.js';
import { addRuns } from './1798329600001-add-runs.js';
import { addTriggers } from './1798329600002-add-triggers.js';
import { addSchedules } from './1798329600003-add-schedules.js';
import { addMcp } from './1798329600004-add-mcp.js';
import { addConsultations } from './1798329600005-add-consultations.js';
import { addFeedback } from './1798329600006-add-feedback.js';
import { addRetention } from './1798329600007-add-retention.js';
import { addInboxIndex } from './1798329600008-add-inbox-index.js';
import { addRunCharges } from './1798329600009-add-run-charges.js';
import { addPermanentFailures } from './1798329600010-add-permanent-failures.js';
import { addErasureCounts } from './1798329600011-add-erasure-counts.js';
import { addTenancy } from './1798588800001-add-tenancy.js';
import { addRunOrder } from './1798588800002-add-run-order.js';
import { addSpending } from './1798588800003-add-spending.js';
import { addDataTrust } from './1798588800004-add-data-trust.js';
import { addAudienceIndexes } from './1798588800005-add-audience-indexes.js';
import { addAgentSuccession } from './1798588800006-add-agent-succession.js';
import { addCallSubjects } from './1798588800007-add-call-subjects.js';
import { addSummaries } from './1798675200001-add-summaries.js';
import { addFoundTools } from './1798761600001-add-found-tools.js';
import { addEffects } from './1798761600002-add-effects.js';
import { addStory } from './1798761600003-add-story.js';
import { addFiles } from './1798761600004-add-files.js';
import { addKnowledge } from './1798761600005-add-knowledge.js';
import { addMemories } from './1798761600006-add-memories.js';
import { addCallImages } from './1798761600007-add-call-images.js';
import { addReplacing } from './1798761600008-add-replacing.js';
import { addRatings } from './1798761600009-add-ratings.js';
import { addDisplays } from './1798761600011-add-displays.js';
import { addLanguage } from './1798761600012-add-language.js';
import type { SqlMigration } from './migration.js';

export const MIGRATIONS: readonly SqlMigration[] = [
  createChat,
  addQuestions,
  addAdministration,
  addHub,
  addNotifications,
  addRuns,
  addTriggers,
  addSchedules,
  addMcp,
  addConsultations,
  addFeedback,
  addRetention,
  addInboxIndex,
  addRunCharges,
  addPermanentFailures,
  addErasureCounts,
  addTenancy,
  addRunOrder,
  addSpending,
  addDataTrust,
  addAudienceIndexes,
  addAgentSuccession,
  addCallSubjects,
  addSummaries,
  addFoundTools,
  addEffects,
  addStory,
  addFiles,
  addKnowledge,
  addMemories,
  addCallImages,
  addReplacing,
  addRatings,
  addDisplays,
  addLanguage,
];
