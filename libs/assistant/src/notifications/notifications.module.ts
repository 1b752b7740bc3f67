import { Module } from '@nestjs/common';
import { Notifications } from './notifications.service.js';
import { PushSubscriptions } from './push-subscriptions.service.js';

const providers = [Notifications, PushSubscriptions];

@Module({ providers, exports: providers })
export class NotificationsModule {}
