import { type CanActivate, type ExecutionContext, Injectable } from '@nestjs/common';
import { AssistantError } from '../core/assistant-error.js';
import { Policies } from '../core/host/policies.service.js';
import { CALLER, type HttpRequest } from '../core/http/exchange.js';

/** Runs after `AssistantGuard`, which has found out who calls. */
@Injectable()
export class AdminGuard implements CanActivate {
  constructor(private readonly policies: Policies) {}

  async canActivate(context: ExecutionContext): Promise<boolean> {
    const { actor } = context.switchToHttp().getRequest<HttpRequest>()[CALLER];
    if (await this.policies.canAdminister(actor)) return true;
    const message = 'You may not administer the assistant.';
    throw new AssistantError('assistant-forbidden', { message });
  }
}
