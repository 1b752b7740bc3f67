import { type ArgumentMetadata, BadRequestException, type PipeTransform } from '@nestjs/common';

/** The demo's bodies are flat, and `ValidationPipe` would follow a deep one until the stack is full. */
export class FlatBodyPipe implements PipeTransform {
  transform(value: object | undefined, { type }: ArgumentMetadata): unknown {
    const isNested = (field: unknown): boolean => typeof field === 'object' && field !== null;
    if (type !== 'body' || !Object.values(value ?? {}).some(isNested)) return value;
    throw new BadRequestException('The body must not hold objects or lists.');
  }
}
