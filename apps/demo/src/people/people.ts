import type { Role } from 'nest-assistant';

export interface Person {
  id: string;
  name: string;
  description: string;
  permissions: string[];
  /** On every new project. */
  role: Role | null;
}

const ACCESS = ['assistant'];

export const PEOPLE: readonly Person[] = [
  {
    id: 'lead',
    name: 'Lead',
    description: 'Reads, changes and approves.',
    permissions: ACCESS,
    role: 'approver',
  },
  {
    id: 'deputy',
    name: 'Deputy',
    description: 'A second approver.',
    permissions: ACCESS,
    role: 'approver',
  },
  {
    id: 'member',
    name: 'Member',
    description: 'Reads and changes projects.',
    permissions: ACCESS,
    role: 'participant',
  },
  {
    id: 'viewer',
    name: 'Viewer',
    description: 'Only reads projects.',
    permissions: ACCESS,
    role: 'reader',
  },
  {
    id: 'outsider',
    name: 'Outsider',
    description: 'Has the assistant, and no projects.',
    permissions: ACCESS,
    role: null,
  },
  {
    id: 'admin',
    name: 'Admin',
    description: 'Administers the assistant.',
    permissions: [...ACCESS, 'admin'],
    role: 'approver',
  },
  {
    id: 'guest',
    name: 'Guest',
    description: 'Has no access to the assistant.',
    permissions: [],
    role: null,
  },
];

/** Nobody signs in as it. An administrator can lend its rights to an agent's runs. */
export const SERVICE_ACCOUNT: Person = {
  id: 'automation',
  name: 'Automation',
  description: 'Automation: reads and changes every project',
  permissions: ACCESS,
  role: 'participant',
};

export const ACCOUNTS: readonly Person[] = [...PEOPLE, SERVICE_ACCOUNT];

export const PERSON_IDS = PEOPLE.map(({ id }) => id);

export function accountWithId(id: unknown): Person | undefined {
  return ACCOUNTS.find((account) => account.id === id);
}

export function personWithId(id: unknown): Person | undefined {
  return PEOPLE.find((person) => person.id === id);
}
