import { Module } from '@nestjs/common';
import { AuditModule } from '../audit/audit.module.js';
import { CoreModule } from '../core/core.module.js';
import { OutboxModule } from '../core/outbox/outbox.module.js';
import { OutboundModule } from '../outbound/outbound.module.js';
import { Notifications } from './notifications.service.js';
import { PushSender } from './push-sender.service.js';
import { PushSubscriptionsController } from './push-subscriptions.controller.js';
import { PushSubscriptionsRepository } from './push-subscriptions.repository.js';
import { PushSubscriptions } from './push-subscriptions.service.js';

@Module({
  imports: [CoreModule, AuditModule, OutboundModule, OutboxModule],
  controllers: [PushSubscriptionsController],
  providers: [Notifications, PushSender, PushSubscriptions, PushSubscriptionsRepository],
  exports: [Notifications, PushSubscriptions],
})
export class NotificationsModule {}
