import { pipeline } from 'node:stream/promises';
import { IsIn, IsInt, IsOptional, IsString, Matches, Max, Min } from 'class-validator';
import { AgentRecords } from '../agents/index.js';
import { AdminController, boundedPeriodOf, ServesRecords } from '../governance/index.js';
import {
  type Accepts,
  CurrentCaller,
  Endpoint,
  type HttpResponse,
  PageDto,
  PathParam,
  RawResponse,
  ValidQuery,
} from '../http/index.js';
import { type Caller, Clock, isRecord, logFailure } from '../platform/index.js';
import {
  type FeedbackCategory,
  feedbackCategorySchema,
  feedbackExportLineSchema,
  type FeedbackExportQuery,
  type FeedbackItem,
  feedbackItemSchema,
  type FeedbackQuery,
  type FeedbackSummary,
  feedbackSummarySchema,
  type Page,
  type PageQuery,
  pageSchema,
} from '../wire.js';
import { RatingsRepository } from './store/ratings.repository.js';
import { type FeedbackSelection, ReportsRepository } from './store/reports.repository.js';

const MAX_EXPORTED = 50_000;

class FeedbackQueryDto
  extends PageDto
  implements Accepts<FeedbackQueryDto, FeedbackQuery & PageQuery>
{
  @IsOptional() @IsString() from?: string;
  @IsOptional() @IsString() to?: string;
  @IsOptional()
  @Matches(/^(global$|tenant:.|division:.)/, {
    message: 'scopeKey must be global, tenant:<id> or division:<id>',
  })
  scopeKey?: string;
  @IsOptional() @IsString() toolId?: string;
  @IsOptional() @IsIn(feedbackCategorySchema.options) category?: FeedbackCategory;
  @IsOptional() @IsInt() @Max(2 ** 31 - 1) agentVersion?: number;
}

class ExportQueryDto
  extends FeedbackQueryDto
  implements Accepts<ExportQueryDto, FeedbackExportQuery & PageQuery>
{
  @IsInt() @Min(1) @Max(MAX_EXPORTED) limit = MAX_EXPORTED;
}

@AdminController('Agent administration', 'agents/:id/feedback')
@ServesRecords()
export class AdminFeedbackController {
  constructor(
    private readonly reports: ReportsRepository,
    private readonly ratings: RatingsRepository,
    private readonly records: AgentRecords,
    private readonly clock: Clock,
  ) {}

  @Endpoint('GET', {
    id: 'listFeedback',
    summary: "The feedback on an agent's proposals.",
    answers: { 200: pageSchema(feedbackItemSchema) },
  })
  async list(
    @CurrentCaller() caller: Caller,
    @PathParam('id') id: string,
    @ValidQuery() query: FeedbackQueryDto,
  ): Promise<Page<FeedbackItem>> {
    return this.reports.page(await this.select(caller, id, query), query);
  }

  @Endpoint('GET summary', {
    id: 'summarizeFeedback',
    summary: 'Decisions and feedback by tool and version, and ratings by version.',
    answers: { 200: feedbackSummarySchema },
  })
  async summary(
    @CurrentCaller() caller: Caller,
    @PathParam('id') id: string,
    @ValidQuery() query: FeedbackQueryDto,
  ): Promise<FeedbackSummary> {
    const selection = await this.select(caller, id, query);
    const { start, end } = selection.period;
    return {
      from: start.toISOString(),
      to: (end ? new Date(end.getTime() - 1) : selection.now).toISOString(),
      items: await this.reports.summary(selection),
      ratings: query.toolId === undefined ? await this.ratings.count(selection) : [],
    };
  }

  @Endpoint('GET export', {
    id: 'exportFeedback',
    summary: 'The feedback as JSON Lines.',
    answers: { 200: { mediaTypes: ['application/x-ndjson'], item: feedbackExportLineSchema } },
  })
  async export(
    @CurrentCaller() caller: Caller,
    @PathParam('id') id: string,
    @ValidQuery() query: ExportQueryDto,
    @RawResponse() response: HttpResponse,
  ): Promise<void> {
    const selection = await this.select(caller, id, query);
    const lines = await this.reports.export(caller, selection, query.limit);
    response.writeHead(200, {
      'Content-Type': 'application/x-ndjson; charset=utf-8',
      'Content-Disposition': `attachment; filename="${selection.agentId}-feedback.jsonl"`,
      // Compression middleware would take the lines faster than the reader does.
      'Cache-Control': 'no-store, no-transform',
      'X-Content-Type-Options': 'nosniff',
    });
    // A fault breaks the connection off, so that half an export cannot pass for a whole one.
    await pipeline(lines, response).catch((error: unknown) => {
      if (!isRecord(error) || error.code !== 'ERR_STREAM_PREMATURE_CLOSE')
        logFailure('Exporting feedback', error);
    });
  }

  private async select(
    { actor: reader, locale }: Caller,
    id: string,
    query: FeedbackQueryDto,
  ): Promise<FeedbackSelection & { period: { start: Date }; now: Date }> {
    const { id: agentId } = await this.records.require(id, { evenDeleted: true });
    const { scopeKey, toolId, agentVersion, category } = query;
    const now = this.clock.now();
    const period = boundedPeriodOf(query, now);
    return { reader, locale, agentId, period, scopeKey, toolId, agentVersion, category, now };
  }
}
