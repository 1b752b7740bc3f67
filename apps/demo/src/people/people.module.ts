import { Module } from '@nestjs/common';
import { PeopleDirectory } from './people-directory.js';
import { PeopleController } from './people.controller.js';

@Module({ controllers: [PeopleController], providers: [PeopleDirectory] })
export class PeopleModule {}
