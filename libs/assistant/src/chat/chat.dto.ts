import { Allow, IsArray, IsIn, IsInt, IsOptional, IsString, Max, Min } from 'class-validator';
import { z } from 'zod';
import { DecisionDto } from '../approvals/index.js';
import { type Accepts, Describe, IsNotBlank, MaxChars, MaxItems, PageDto } from '../http/index.js';
import { sendingPageSchema } from '../tools/index.js';
import {
  type AnswerRequest,
  clientContextSchema,
  type ConversationsQuery,
  type CreateConversationRequest,
  type DecisionRequest,
  type MessagesQuery,
  type RenameConversationRequest,
  type RetryAnswerRequest,
  type SendMessageRequest,
} from '../wire.js';

const MAX_TITLE_CHARS = 200;

export class ListConversationsDto
  extends PageDto
  implements Accepts<ListConversationsDto, ConversationsQuery>
{
  @IsString()
  @MaxChars(MAX_TITLE_CHARS)
  search = '';
}

export class GetConversationDto implements Accepts<GetConversationDto, MessagesQuery> {
  @IsOptional()
  @IsInt()
  @Min(0)
  @Max(Number.MAX_SAFE_INTEGER)
  before?: number;
}

export class CreateConversationDto implements Accepts<
  CreateConversationDto,
  CreateConversationRequest
> {
  @IsString()
  @IsNotBlank()
  agentId!: string;

  @IsOptional()
  @IsString()
  @MaxChars(MAX_TITLE_CHARS)
  title?: string;
}

export class RenameConversationDto implements Accepts<
  RenameConversationDto,
  RenameConversationRequest
> {
  @IsString()
  @IsNotBlank()
  @MaxChars(MAX_TITLE_CHARS)
  title!: string;
}

export class StreamedDto {
  @Describe('What becomes of the turn when the client goes away. The default is `cancel`.')
  @IsIn(['cancel', 'continue'])
  onDisconnect: 'cancel' | 'continue' = 'cancel';
}

/** Both are checked where they are read. */
class FromPageDto extends StreamedDto {
  @Describe(clientContextSchema.optional())
  @Allow()
  clientContext?: unknown;

  @Describe(sendingPageSchema.optional())
  @Allow()
  page?: unknown;
}

type FromPage<Request> = Omit<Request, 'clientContext' | 'page'> &
  Pick<FromPageDto, 'clientContext' | 'page'>;

export class SendMessageDto
  extends FromPageDto
  implements Accepts<SendMessageDto, FromPage<SendMessageRequest>>
{
  @Describe(({ maxMessageChars }) => z.string().max(maxMessageChars))
  @IsString()
  text!: string;

  @Describe("Of the sender's uploads to this conversation.")
  @IsOptional()
  @IsArray()
  @MaxItems(10)
  @IsString({ each: true })
  fileIds?: string[];

  @Describe(
    'Chosen by the client, so that sending the same message again is refused, not repeated.',
  )
  @IsString()
  @IsNotBlank()
  @MaxChars(200)
  clientMessageId!: string;

  @Describe(
    "One of the sender's own messages. This one takes its place, and that of all that followed.",
  )
  @IsOptional()
  @IsString()
  replacesMessageId?: string;
}

export class RetryAnswerDto
  extends FromPageDto
  implements Accepts<RetryAnswerDto, FromPage<RetryAnswerRequest>>
{
  @Describe(
    'The answer that the person sees. If another has taken its place, the retry is refused.',
  )
  @IsOptional()
  @IsString()
  expectedMessageId?: string;
}

export class StreamedDecisionDto
  extends DecisionDto
  implements Accepts<StreamedDecisionDto, DecisionRequest>
{
  @Describe('What becomes of the turn when the client goes away. The default is `cancel`.')
  @IsIn(['cancel', 'continue'])
  onDisconnect: 'cancel' | 'continue' = 'cancel';
}

export class AnswerDto extends StreamedDto implements Accepts<AnswerDto, AnswerRequest> {
  @Describe("One of the question's choices.")
  @IsString()
  @IsNotBlank()
  choice!: string;
}
