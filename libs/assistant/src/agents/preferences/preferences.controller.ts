import { IsIn, IsOptional, IsString } from 'class-validator';
import {
  type Accepts,
  AssistantController,
  CurrentActor,
  CurrentCaller,
  Endpoint,
  MaxChars,
  ValidBody,
} from '../../http/index.js';
import { type Actor, type Caller, invalidField, languageTagOf } from '../../platform/index.js';
import { type Preferences, preferencesSchema } from '../../wire.js';
import { PreferencesRepository } from '../store/preferences.repository.js';
import { stripMarkup } from './strip-markup.js';

class PreferencesDto implements Accepts<
  PreferencesDto,
  Omit<Preferences, 'customInstructions'> & Partial<Preferences>
> {
  @IsIn(['default', 'direct', 'personal', 'detailed'])
  style!: Preferences['style'];

  @IsIn(['informal', 'formal'])
  addressForm!: Preferences['addressForm'];

  @IsIn(['short', 'normal', 'long'])
  responseLength!: Preferences['responseLength'];

  @IsOptional()
  @IsString()
  @MaxChars(1000)
  customInstructions?: string;

  @IsOptional()
  @IsString()
  @MaxChars(35)
  language?: string;
}

@AssistantController('Chat', 'preferences')
export class PreferencesController {
  constructor(private readonly preferences: PreferencesRepository) {}

  @Endpoint('GET', {
    id: 'getPreferences',
    summary: 'How the caller likes to be answered.',
    answers: { 200: preferencesSchema },
  })
  get(@CurrentActor() actor: Actor): Promise<Preferences> {
    return this.preferences.find(actor);
  }

  @Endpoint('PUT', {
    id: 'savePreferences',
    summary: 'Set how the caller likes to be answered.',
    answers: { 200: preferencesSchema },
  })
  async put(
    @CurrentCaller() caller: Caller,
    @ValidBody() body: PreferencesDto,
  ): Promise<Preferences> {
    const { customInstructions = '', language: given, ...choices } = body;
    const language = given && languageTagOf(given);
    if (given && !language)
      throw invalidField(
        'language',
        'invalid',
        'The language must be a language tag, such as de or pt-BR.',
      );
    await this.preferences.save(caller, {
      ...choices,
      customInstructions: stripMarkup(customInstructions),
      ...(language !== undefined && { language }),
    });
    return this.preferences.find(caller.actor);
  }
}
