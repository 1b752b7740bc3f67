import { applyDecorators, UseGuards } from '@nestjs/common';
import { AssistantController } from '../core/http/assistant-controller.decorator.js';
import { SpansTenants } from '../core/http/assistant.guard.js';
import { AdminGuard } from './admin.guard.js';

export function AdminController(path = ''): ClassDecorator {
  return applyDecorators(
    AssistantController(`admin/${path}`),
    SpansTenants(),
    UseGuards(AdminGuard),
  );
}
