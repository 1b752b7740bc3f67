import type { IncomingHttpHeaders } from 'node:http';
import { Injectable } from '@nestjs/common';
import type { Socket } from 'socket.io';
import { z } from 'zod';
import type { Actor } from '../../core/actor.js';
import { AssistantError } from '../../core/assistant-error.js';
import { Authentication } from '../../core/http/authentication.service.js';
import { OptionReader } from '../../core/options/option-reader.service.js';
import { originSchema } from '../../core/options/option-schemas.js';

/** A session without a known end, such as a cookie's, has to prove itself again after this. */
const LONGEST_STAY_MS = 60 * 60_000;

export interface Admission {
  actor: Actor;
  /** In milliseconds since the epoch. */
  endsAt: number;
}

/** Decides who a socket is, by the same authenticator and access policy as the routes. */
@Injectable()
export class Handshakes {
  private readonly origins: readonly string[];

  constructor(
    private readonly authentication: Authentication,
    options: OptionReader,
  ) {
    this.origins = options.read('hubOrigins', z.array(originSchema).optional()) ?? [];
  }

  async admit({ auth, headers, query, secure }: Socket['handshake']): Promise<Admission> {
    const token = typeof auth.token === 'string' && auth.token !== '' ? auth.token : undefined;
    const isTrusted = this.trustsOriginOf(headers, secure);
    if (!isTrusted && token === undefined) throw new AssistantError('assistant-forbidden');
    // Any site can make a browser send its cookies here, or what a proxy derives from them.
    const credentials = {
      ...(isTrusted ? headers : { host: headers.host }),
      ...(token !== undefined && { authorization: `Bearer ${token}` }),
    };
    const divisionId = query.divisionId?.toString();
    const handshake = { headers: credentials, auth, query };
    const actor = await this.authentication.require(handshake, { divisionId });
    const expiries = [actor.claims.exp, expiryOf(token)].filter((exp) => typeof exp === 'number');
    const endsAt = Math.min(Date.now() + LONGEST_STAY_MS, ...expiries.map((exp) => exp * 1000));
    return { actor, endsAt };
  }

  /** A browser always names the origin of a WebSocket. */
  private trustsOriginOf({ origin, host }: IncomingHttpHeaders, isTls: boolean): boolean {
    if (origin === undefined || this.origins.includes(origin)) return true;
    if (isTls && !origin.startsWith('https:')) return false;
    return URL.canParse(origin) && new URL(origin).host === host;
  }
}

/** For an authenticator that keeps the claims to itself. Unverified, so it can only shorten a stay. */
function expiryOf(token = ''): unknown {
  try {
    const payload = Buffer.from(token.split('.')[1] ?? '', 'base64url').toString();
    return (JSON.parse(payload) as { exp?: unknown }).exp;
  } catch {
    return undefined;
  }
}
