import { Injectable } from '@nestjs/common';

@Injectable()
export class PushSubscriptions {
  readonly publicKey: string | undefined;
}
