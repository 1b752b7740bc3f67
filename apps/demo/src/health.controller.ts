import { Controller, Get } from '@nestjs/common';

@Controller('api/demo/health')
export class HealthController {
  /** The server listens only once everything has started. */
  @Get()
  check(): { status: 'ok' } {
    return { status: 'ok' };
  }
}
