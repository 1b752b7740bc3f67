import type { CanActivate, ExecutionContext, Type } from '@nestjs/common';
import {
  EXCEPTION_FILTERS_METADATA,
  GUARDS_METADATA,
  INTERCEPTORS_METADATA,
  PIPES_METADATA,
  ROUTE_ARGS_METADATA,
} from '@nestjs/common/constants.js';
import { ExecutionContextHost } from '@nestjs/core/helpers/execution-context-host.js';
import { isObservable, lastValueFrom } from 'rxjs';
import type { HostMethod } from '../../core/host/host-providers.service.js';
import type { StartupProblems } from '../../core/startup-problems.js';
import type { CallContext } from '../definition/tool-context.js';
import type { ToolCheck } from './catalog-tool.js';

const NOT_APPLIED = {
  'an interceptor': INTERCEPTORS_METADATA,
  'a pipe': PIPES_METADATA,
  'an exception filter': EXCEPTION_FILTERS_METADATA,
};

function enhancersOf({ type, versions }: HostMethod<unknown>, key: string): unknown[] {
  const on = (target: object): unknown[] => (Reflect.getMetadata(key, target) ?? []) as unknown[];
  return [...new Set([type, ...versions].flatMap(on))];
}

/** A tool's guards, as checks. Any other enhancer is a problem, since it would silently not run. */
export function guardsOf(method: HostMethod<unknown>, problems: StartupProblems): ToolCheck[] {
  for (const [kind, key] of Object.entries(NOT_APPLIED)) {
    if (enhancersOf(method, key).length === 0) continue;
    problems.add(
      method.where,
      `has ${kind} on it or on its class, and those do not run for a tool`,
    );
  }
  if (Reflect.hasMetadata(ROUTE_ARGS_METADATA, method.type, method.method)) {
    problems.add(
      method.where,
      'has a parameter decorator or pipe, and those do not run for a tool',
    );
  }

  return enhancersOf(method, GUARDS_METADATA).flatMap((named) => {
    const isClass = typeof named === 'function';
    const guard = (isClass ? method.enhancer(named as Type) : named) as CanActivate | undefined;
    const name = isClass ? named.name : (guard?.constructor.name ?? 'A guard');
    if (typeof guard?.canActivate !== 'function') {
      problems.add(method.where, `its guard ${name} must be a singleton with canActivate()`);
      return [];
    }
    return {
      where: `${name}.canActivate`,
      allows: async (input, context) => {
        const verdict = guard.canActivate(executionContext(method, input, context));
        // Nest lets any truthy answer through, and guards are written for that.
        const answer: unknown = await (isObservable(verdict) ? lastValueFrom(verdict) : verdict);
        return Boolean(answer);
      },
    };
  });
}

function executionContext(
  method: HostMethod<unknown>,
  input: unknown,
  { actor }: CallContext,
): ExecutionContext {
  const request = { user: actor, body: input, params: input, query: {}, headers: {} };
  const context = new ExecutionContextHost([request, {}], method.type, method.handler);
  context.setType('assistant');
  return context;
}
