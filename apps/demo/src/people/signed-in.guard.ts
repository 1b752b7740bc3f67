import type { IncomingMessage } from 'node:http';
import {
  type CanActivate,
  createParamDecorator,
  type ExecutionContext,
  Injectable,
  UnauthorizedException,
} from '@nestjs/common';
import jwt from 'jsonwebtoken';
import { DemoConfig } from '../config.js';
import { accountWithId, type Person } from './people.js';
import { MCP_AUDIENCE } from './tokens.js';

type SignedInRequest = IncomingMessage & { person?: Person };

@Injectable()
export class SignedInGuard implements CanActivate {
  constructor(private readonly config: DemoConfig) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<SignedInRequest>();
    const token = request.headers.authorization?.replace(/^Bearer /i, '') ?? '';
    const { sub, aud } = this.verify(token);
    if (aud === MCP_AUDIENCE) throw new UnauthorizedException("This is an MCP client's token.");
    request.person = accountWithId(sub);
    return request.person !== undefined;
  }

  private verify(token: string): jwt.JwtPayload {
    try {
      return jwt.verify(token, this.config.jwtSecret) as jwt.JwtPayload;
    } catch {
      throw new UnauthorizedException('Sign in first.');
    }
  }
}

export const SignedIn = createParamDecorator(
  (_data: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<SignedInRequest>().person,
);
