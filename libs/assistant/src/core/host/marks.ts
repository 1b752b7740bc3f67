import type { Type } from '@nestjs/common';

/** One of the library's decorators. It only stores metadata; `HostProviders` finds it. */
export interface Mark<Target, Value = true> {
  /** As a developer writes it, for error messages. */
  name: string;
  key: symbol;
  /** The methods that a class with this mark must have. */
  methods: readonly (keyof Target & string)[];
  /** Never set: it carries the type of the metadata. */
  value?: Value;
}

export type ClassDecoratorFor<Target> = (target: Type<Target>) => void;

export function defineMark<Target, Value = true>(
  name: string,
  ...methods: (keyof Target & string)[]
): Mark<Target, Value> {
  return { name: `@${name}`, key: Symbol(name), methods };
}

export function markClass<Target, Value>(
  mark: Mark<Target, Value>,
  value: Value,
): ClassDecoratorFor<Target> {
  return (target) => {
    Reflect.defineMetadata(mark.key, value, target);
  };
}

export interface MarkedMethod<Value> {
  method: string | symbol;
  /** The function as the decorator found it, before any later one wrapped it. */
  marked: unknown;
  value: Value;
}

/** Kept on the class, so that it survives another decorator that replaces the method. */
export function markMethod<Value>(
  mark: Mark<object, Value>,
  value: Value,
): (prototype: object, method: string | symbol, descriptor: { value?: unknown }) => void {
  return ({ constructor }, method, { value: marked }) => {
    const earlier = Reflect.getMetadata(mark.key, constructor) as MarkedMethod<Value>[] | undefined;
    Reflect.defineMetadata(mark.key, [...(earlier ?? []), { method, marked, value }], constructor);
  };
}
