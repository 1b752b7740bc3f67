import { jest } from '@jest/globals';
import { classifyFailure } from './provider-failure.js';

describe('classifyFailure', () => {
  afterEach(() => jest.restoreAllMocks());

  it.each([
    [{ 'retry-after': '2' }, 2000],
    [{ 'retry-after': 'Thu, 01 Jan 1970 00:00:05 GMT' }, 4000],
    [{ 'retry-after': '2', 'retry-after-ms': '1500' }, 1500],
    [{ 'retry-after': 'soon' }, undefined],
    [{}, undefined],
  ])('reads the wait from %j', (fields, retryAfterMs) => {
    jest.spyOn(Date, 'now').mockReturnValue(1000);
    for (const headers of [fields, new Headers(fields)]) {
      expect(classifyFailure({ status: 429, headers }, [])).toEqual({
        kind: 'transient',
        retryAfterMs,
      });
    }
  });

  it.each([
    [{ statusCode: 503 }, 'transient'],
    [{ response: { status: 502 } }, 'transient'],
    [{ $metadata: { httpStatusCode: 429 } }, 'transient'],
    [new TypeError('fetch failed', { cause: { code: 'ECONNREFUSED' } }), 'transient'],
    [{ status: 403, type: 'api_error' }, 'permanent'],
    [{ status: 400, message: 'tools.7.custom.input_schema: invalid' }, 'permanent'],
    [new TypeError('not a function'), 'permanent'],
  ])('takes %j for %s', (error, kind) => {
    expect(classifyFailure(error, []).kind).toBe(kind);
  });

  it('survives an error that is its own cause', () => {
    const error = new Error('Round');
    error.cause = error;
    expect(classifyFailure(error, []).kind).toBe('permanent');
  });
});
