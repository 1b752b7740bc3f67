import { IsString } from 'class-validator';
import { MaxChars } from '../core/http/validation.js';

export class SubjectSearchDto {
  @IsString()
  @MaxChars(200)
  query = '';
}
