import { inspect } from 'node:util';
import { jest } from '@jest/globals';
import { Logger } from '@nestjs/common';

const NEST_LEVELS = ['verbose', 'debug', 'log', 'warn', 'error', 'fatal'] as const;
const CONSOLE_LEVELS = ['debug', 'info', 'log', 'warn', 'error'] as const;

/** Collects what Nest's loggers and the console are given, until Jest's mocks are restored. */
export function captureOutput(): string[] {
  const lines: string[] = [];
  const record = (...parts: unknown[]): void => {
    const texts = parts.map((part) => (typeof part === 'string' ? part : inspect(part)));
    lines.push(texts.join(' '));
  };
  for (const level of NEST_LEVELS) jest.spyOn(Logger.prototype, level).mockImplementation(record);
  for (const level of CONSOLE_LEVELS) jest.spyOn(console, level).mockImplementation(record);
  return lines;
}
