import { IsIn, IsOptional, IsString } from 'class-validator';
import { MaxChars } from '../../core/http/validation.js';
import type { Preferences } from '../../core/wire.js';

export class PreferencesDto {
  @IsIn(['default', 'direct', 'personal', 'detailed'])
  style!: Preferences['style'];

  @IsIn(['informal', 'formal'])
  addressForm!: Preferences['addressForm'];

  @IsIn(['short', 'normal', 'long'])
  responseLength!: Preferences['responseLength'];

  @IsOptional()
  @IsString()
  @MaxChars(1000)
  customInstructions?: string;
}
