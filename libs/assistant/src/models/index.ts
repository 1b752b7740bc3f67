// One call to a language model: streaming, retries, fallback and usage.
export { ChatModels } from './chat-models.service.js';
export { IMAGE_BOUND, imagesOf, imageTokens, leavingOut } from './images.js';
export {
  type ContentPart,
  type ModelRequest,
  type ModelStep,
  type ModelUsage,
  type RequestedCall,
  type StoredImage,
  textOf,
  textOfParts,
  textParts,
  type ToolOffer,
  type ToolResultEntry,
  type TranscriptEntry,
  type UsageEstimate,
  userEntry,
} from './model-call.js';
export { ModelsModule } from './models.module.js';
export { objectSchema } from './schemas/object-schema.js';
export { fillsAllowance } from './usage.js';
