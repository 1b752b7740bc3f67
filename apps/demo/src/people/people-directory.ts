import { Injectable } from '@nestjs/common';
import { ActorDirectory, type Identity } from 'nest-assistant';
import { accountWithId } from './people.js';

@Injectable()
@ActorDirectory()
export class PeopleDirectory implements ActorDirectory {
  find(actorId: string): Identity | undefined {
    const person = accountWithId(actorId);
    return person && { id: person.id, name: person.name, permissions: person.permissions };
  }
}
