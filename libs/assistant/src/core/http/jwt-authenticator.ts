import { createPublicKey, createSecretKey, type KeyObject } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { ExtractJwt, type SecretOrKeyProvider, Strategy } from 'passport-jwt';
import { AssistantError } from '../assistant-error.js';
import { isRecord } from '../json.js';
import type { Authenticator, Identity, JwtOptions } from '../options/core-options.js';

type Claims = Record<string, unknown>;

/** Uses the strategy by itself, so that nothing is registered with the host's Passport. */
export class JwtAuthenticator implements Authenticator {
  private constructor(
    private readonly strategy: Strategy,
    private readonly options: JwtOptions,
  ) {}

  static async create(options: JwtOptions): Promise<JwtAuthenticator> {
    const strategy = new Strategy(
      {
        jwtFromRequest: ExtractJwt.fromAuthHeaderAsBearerToken(),
        secretOrKeyProvider: await keyProvider(options),
        issuer: options.issuer,
        audience: options.audience,
      },
      (claims: unknown, done) => {
        done(null, claims);
      },
    );
    return new JwtAuthenticator(strategy, options);
  }

  async authenticate(request: Pick<IncomingMessage, 'headers'>): Promise<Identity | undefined> {
    const claims = await this.verify(request);
    if (!isRecord(claims)) return undefined;
    const identity = this.options.toActor ? await this.options.toActor(claims) : fromClaims(claims);
    if (!identity) return undefined;
    // The audience says where a token works, so claims of the host's own making keep it.
    const audience = claims.aud === undefined ? {} : { aud: claims.aud };
    return { ...identity, claims: identity.claims ? { ...identity.claims, ...audience } : claims };
  }

  /** As Passport does, it gives the strategy its outcomes on an object for this request alone. */
  private verify(request: Pick<IncomingMessage, 'headers'>): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const refuse = (cause: unknown): void => {
        if (cause instanceof AssistantError) reject(cause);
        else resolve(undefined);
      };
      const attempt = Object.create(this.strategy) as Strategy;
      Object.assign(attempt, { success: resolve, fail: refuse, error: refuse });
      attempt.authenticate(request as Parameters<Strategy['authenticate']>[0]);
    });
  }
}

/** The types are checked afterwards, as they are for every authenticator. */
function fromClaims({ sub, name, tenant_id, permissions }: Claims): Identity {
  return { id: sub, name, tenantId: tenant_id, permissions } as Identity;
}

/** An unknown key refuses the token. A key set that cannot be fetched says nothing about it. */
function handleSigningKeyError(error: Error | null, done: (error: Error | null) => void): void {
  const isUnknownKey = ['SigningKeyNotFoundError', 'JwksRateLimitError'].includes(
    error?.name ?? '',
  );
  const message = 'The keys that verify tokens cannot be fetched at the moment.';
  done(isUnknownKey ? null : new AssistantError('assistant-storage-unavailable', { message }));
}

async function keyProvider({
  secret,
  publicKey,
  jwksUri,
}: JwtOptions): Promise<SecretOrKeyProvider> {
  if (jwksUri !== undefined) {
    const { default: jwks } = await import('jwks-rsa');
    return jwks.passportJwtSecret({
      jwksUri,
      cache: true,
      rateLimit: true,
      timeout: 5000,
      handleSigningKeyError,
    });
  }
  // A key object is parsed once, and its kind decides which algorithms are accepted.
  const key: KeyObject =
    secret === undefined ? createPublicKey(publicKey ?? '') : createSecretKey(secret, 'utf8');
  return (_request, _token, done) => {
    done(null, key as unknown as Buffer);
  };
}
