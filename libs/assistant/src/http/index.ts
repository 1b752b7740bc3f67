// Authentication, validation, OpenAPI and the console's files, on the host's HTTP server.
export { AnonymousRoutes } from './anonymous-routes.service.js';
export { sendRefusal, toRefusal } from './assistant-exception.filter.js';
export { sendAttachment } from './attachment.js';
export { Authentication } from './authentication.service.js';
export type { ConsoleOptions } from './console/console-page.js';
export {
  CurrentActor,
  CurrentCaller,
  endpointArgument,
  LazyBody,
  LazyQuery,
  PathId,
  PathParam,
  RawRequest,
  RawResponse,
  UncheckedBody,
  ValidBody,
  ValidQuery,
} from './endpoints/argument.decorators.js';
export {
  AnonymousController,
  AnswersWhenOff,
  AssistantController,
  BodyLimit,
  type DeclaredRoute,
  routesOf,
  type RouteTag,
  ServesMcp,
  SpansTenants,
} from './endpoints/controller.decorators.js';
export { Endpoint, type Streamed, WithStatus } from './endpoints/endpoint.decorator.js';
export {
  activeDivisionOf,
  adapterOf,
  type AdapterResponse,
  type BodyCarrier,
  CALLER,
  type HttpRequest,
  type HttpResponse,
  isSafeMethod,
  nodeResponseOf,
  sendJson,
} from './exchange.js';
export { HostServer } from './host-server.service.js';
export { HttpMounts } from './http-mounts.service.js';
export { MessagePages } from './message-pages.service.js';
export {
  MAX_BODY_BYTES,
  prefersHtml,
  readRawBody,
  requireWalkable,
  requireWithin,
} from './read-request.js';
export { standInResponse } from './guard/guard-exchange.js';
export { AssistantHttpModule } from './http.module.js';
export { unverified } from './jwt-authenticator.js';
export { type AgUiRunRequest, agUiRunRequestSchema } from './openapi/ag-ui-run-request.js';
export { type AiSdkRequest, aiSdkRequestSchema } from './openapi/ai-sdk-request.js';
export { Describe } from './openapi/input-schemas.js';
export { routeDescriptions } from './openapi/route-descriptions.provider.js';
export { Origins } from './origins.service.js';
export { PageDto } from './page.dto.js';
export { PublicAddress, withOneSlash } from './public-address.service.js';
export { RequestRates, TooManyRequests } from './request-rates.service.js';
export { routePlacement } from './route-placement.js';
export { BINARY, fileTooLarge, type IncomingFile, Upload, UploadedForm } from './upload.js';
export {
  type Accepts,
  IsNotBlank,
  MaxChars,
  MaxItems,
  parseBody,
  validated,
} from './validation.js';
