import { z } from 'zod';
import {
  agUiRunRequestSchema,
  AssistantController,
  BodyLimit,
  CurrentCaller,
  Endpoint,
  HostServer,
  type HttpResponse,
  PathParam,
  RawResponse,
  UncheckedBody,
} from '../../http/index.js';
import type { Caller } from '../../platform/index.js';
import { maxRequestBytes } from '../front-ends/attachments.js';
import { AgUiRuns } from './ag-ui-runs.service.js';
import { readRunInput } from './run-input.js';
import { RunOutput } from './run-output.js';

@AssistantController('Protocols', 'ag-ui')
export class AgUiController {
  constructor(
    private readonly runs: AgUiRuns,
    server: HostServer,
  ) {
    // A long chat outgrows the limit of the host's JSON parser, and is held only for someone who has signed in.
    server.keepBodyFromHost('ag-ui', 'after-sign-in');
  }

  @Endpoint('POST :agentId', {
    id: 'runAgUi',
    summary: 'Run an agent over AG-UI. Each event is one of that protocol, in a `data` line.',
    answers: {
      200: { mediaTypes: ['text/event-stream'], item: z.looseObject({ type: z.string() }) },
    },
    refusals: [409, 429],
  })
  @BodyLimit(maxRequestBytes)
  async run(
    @CurrentCaller() caller: Caller,
    @PathParam('agentId') agentId: string,
    @UncheckedBody(agUiRunRequestSchema.meta({ title: 'AgUiRunRequest' }))
    body: Record<string, unknown>,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const input = readRunInput(body);
    await this.runs.run(caller, agentId, input, new RunOutput(response, input));
  }
}
