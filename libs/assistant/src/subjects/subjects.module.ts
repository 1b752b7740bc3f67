import { Module } from '@nestjs/common';
import { CoreModule } from '../core/core.module.js';
import { ApplicationResolver } from './application-resolver.service.js';
import { SubjectMembersRepository } from './subject-members.repository.js';
import { SubjectMembers } from './subject-members.service.js';
import { SubjectTypes } from './subject-types.service.js';
import { SubjectsController } from './subjects.controller.js';
import { Subjects } from './subjects.service.js';

@Module({
  imports: [CoreModule],
  controllers: [SubjectsController],
  providers: [
    ApplicationResolver,
    SubjectMembers,
    SubjectMembersRepository,
    Subjects,
    SubjectTypes,
  ],
  exports: [SubjectMembers, Subjects],
})
export class SubjectsModule {}
