import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { ConversationsRepository } from './conversations.repository.js';
import { MessagesRepository } from './messages.repository.js';

const providers = [ConversationsRepository, MessagesRepository];

@Module({ imports: [CoreModule, AuditModule], providers, exports: providers })
export class ConversationsModule {}
