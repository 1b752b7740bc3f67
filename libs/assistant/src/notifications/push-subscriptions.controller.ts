import { Delete, Put, Req, Res } from '@nestjs/common';
import { AssistantError } from '../core/assistant-error.js';
import { AssistantController } from '../core/http/assistant-controller.decorator.js';
import {
  CALLER,
  type HttpRequest,
  type HttpResponse,
  sendJson,
  sendStatus,
} from '../core/http/exchange.js';
import { parseBody } from '../core/http/validation.js';
import {
  PushEndpointDto,
  PushSubscriptionDto,
  toPushSubscription,
} from './push-subscription.dto.js';
import { PushSubscriptions } from './push-subscriptions.service.js';

@AssistantController('push-subscriptions')
export class PushSubscriptionsController {
  constructor(private readonly subscriptions: PushSubscriptions) {}

  @Put()
  async put(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    this.expectWebPush();
    const subscription = toPushSubscription(parseBody(request, PushSubscriptionDto));
    await this.subscriptions.subscribe(request[CALLER], subscription);
    sendJson(response, { endpoint: subscription.endpoint });
  }

  @Delete()
  async delete(@Req() request: HttpRequest, @Res() response: HttpResponse): Promise<void> {
    this.expectWebPush();
    const { endpoint } = parseBody(request, PushEndpointDto);
    await this.subscriptions.unsubscribe(request[CALLER], endpoint);
    sendStatus(response, 204);
  }

  private expectWebPush(): void {
    if (!this.subscriptions.publicKey) throw new AssistantError('assistant-route-not-found');
  }
}
