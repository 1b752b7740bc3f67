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
import { type Person, personWithId } from './people.js';

type SignedInRequest = IncomingMessage & { person?: Person };

@Injectable()
export class SignedInGuard implements CanActivate {
  constructor(private readonly config: DemoConfig) {}

  canActivate(context: ExecutionContext): boolean {
    const request = context.switchToHttp().getRequest<SignedInRequest>();
    const token = request.headers.authorization?.replace(/^Bearer /i, '') ?? '';
    try {
      const claims = jwt.verify(token, this.config.jwtSecret) as jwt.JwtPayload;
      request.person = personWithId(claims.sub);
    } catch {
      throw new UnauthorizedException('Sign in first.');
    }
    return request.person !== undefined;
  }
}

export const SignedIn = createParamDecorator(
  (_data: unknown, context: ExecutionContext) =>
    context.switchToHttp().getRequest<SignedInRequest>().person,
);
