import { IsInt, IsOptional, Max, Min } from 'class-validator';
import { type Accepts, Describe } from '../../http/index.js';
import type { VersionsQuery } from '../../wire.js';

export class VersionsDto implements Accepts<VersionsDto, VersionsQuery> {
  @Describe('Only versions with a lower number.')
  @IsOptional()
  @IsInt()
  @Min(0)
  @Max(2 ** 31 - 1)
  before?: number;

  @Describe('All of them unless given.')
  @IsOptional()
  @IsInt()
  @Min(1)
  @Max(100)
  limit?: number;
}
