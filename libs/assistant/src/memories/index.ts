// What an agent keeps about a person from one chat to the next.
export { MemoriesModule } from './memories.module.js';
export { MemoriesRepository } from './store/memories.repository.js';
