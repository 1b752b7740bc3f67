import { Injectable } from '@nestjs/common';
import type { Write } from '../core/storage/sql.js';
import type { NewNotification } from './notification.js';

@Injectable()
export class Notifications {
  send(_notification: NewNotification): Write[] {
    return [];
  }
}
