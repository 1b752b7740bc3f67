import { Get, Put, Req, Res } from '@nestjs/common';
import { AssistantController } from '../../core/http/assistant-controller.decorator.js';
import { CALLER, type HttpRequest, type HttpResponse, sendJson } from '../../core/http/exchange.js';
import { parseBody } from '../../core/http/validation.js';
import { PreferencesDto } from './preferences.dto.js';
import { PreferencesRepository } from './preferences.repository.js';
import { stripMarkup } from './strip-markup.js';

@AssistantController('preferences')
export class PreferencesController {
  constructor(private readonly preferences: PreferencesRepository) {}

  @Get()
  async get(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    sendJson(response, await this.preferences.find(request[CALLER].actor));
  }

  @Put()
  async put(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    const { customInstructions = '', ...choices } = parseBody(request, PreferencesDto);
    const preferences = { ...choices, customInstructions: stripMarkup(customInstructions) };
    await this.preferences.save(request[CALLER], preferences);
    sendJson(response, preferences);
  }
}
