import { applyDecorators, UseGuards } from '@nestjs/common';
import { AssistantController } from '../core/http/assistant-controller.decorator.js';
import { AdminGuard } from './admin.guard.js';

export function AdminController(path = ''): ClassDecorator {
  return applyDecorators(AssistantController(`admin/${path}`), UseGuards(AdminGuard));
}
