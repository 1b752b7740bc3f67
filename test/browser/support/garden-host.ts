import { randomUUID } from 'node:crypto';
import { Injectable } from '@nestjs/common';
import {
  ActorDirectory,
  defineAgent,
  defineTool,
  Presents,
  Previews,
  SubjectType,
  Tool,
  ToolError,
  Undoes,
} from 'nest-assistant';
import { z } from 'zod';
import { type Host, startHost } from '../../support/host.js';

const WORDS = {
  en: { name: 'Sow a bed', crop: 'Crop', 'sugar-pea': 'Sugar snap', 'red-beet': 'Beetroot' },
  nl: { name: 'Bed inzaaien', crop: 'Gewas', 'sugar-pea': 'Peultjes', 'red-beet': 'Bietjes' },
};

const sow = defineTool({
  id: 'test.sow',
  displayName: { en: WORDS.en.name, nl: WORDS.nl.name },
  description: 'Sow a bed.',
  input: z.object({ bedId: z.string(), crop: z.enum(['sugar-pea', 'red-beet']) }),
  effect: 'mutation',
  execution: 'transactional',
  subject: ({ bedId }) => ({ type: 'bed', id: bedId }),
  allowAgentGrant: true,
});

const tidy = defineTool({
  id: 'test.tidy',
  displayName: 'Tidy the shed',
  description: 'Its preview is what it is given.',
  input: z.object({ changes: z.array(z.any()) }),
  effect: 'mutation',
});

const order = defineTool({
  id: 'test.order',
  displayName: 'Order seed',
  description: 'Its arguments are laid out as those of a route.',
  input: z.object({
    params: z.object({ shop: z.string() }),
    body: z.object({
      packets: z.number().describe('Never guess this.'),
      extras: z.array(z.object({ kind: z.enum(['plant-food', 'seed-tray']) })).default([]),
    }),
  }),
  effect: 'mutation',
});

const weed = defineTool({
  id: 'test.weed',
  displayName: 'Pull the weeds',
  description: 'Its rows belong to no entity, so they are only counted.',
  input: z.object({}),
  effect: 'mutation',
  execution: 'transactional',
  preview: 'rehearsal',
});

const agent = {
  version: 1,
  instructions: 'Tend the garden.',
  tools: ['test.*'],
  plans: true,
};
const agents = [
  defineAgent({ ...agent, id: 'helper', displayName: 'Helper' }),
  defineAgent({
    ...agent,
    id: 'apprentice',
    displayName: 'Apprentice',
    run: {
      worksOn: ['bed'],
      grants: [{ tool: sow }],
      approvalPolicy: { id: 'others', fourEyes: true },
    },
  }),
  defineAgent({
    ...agent,
    id: 'gardener',
    displayName: 'Gardener',
    run: { worksOn: ['bed'], grants: [{ tool: sow }] },
  }),
];

/** A host whose beds are rows of a table, and whose tool to sow them has a preview and an undo. */
export function useGardenHost({ hasMembers = false } = {}) {
  const beds = new Map<string, { id: string; displayName: string; roles: object }>();
  const people = new Map<string, any>();
  /** The ids of the beds that cannot be sown. */
  const frozen = new Set<string>();

  @Injectable()
  @SubjectType('bed')
  class Beds {
    load = async (ids) =>
      ids.flatMap((id) => beds.get(id) ?? []).map(({ id, displayName }) => ({ id, displayName }));
    roles = async (actor, subjects) =>
      new Map<string, any>(
        subjects.map(({ id }) => [id, beds.get(id).roles[actor.id]]).filter(([, role]) => role),
      );
    members = hasMembers
      ? async ({ id }) =>
          Object.entries(beds.get(id).roles).map(([actorId, role]) => ({ actorId, role }))
      : undefined;
  }

  @Injectable()
  @ActorDirectory()
  class People {
    find(id) {
      return people.get(id);
    }
  }

  const cropOf = async (tx, id) =>
    (await tx.query('SELECT crop FROM public.beds WHERE id = $1', [id]))[0].crop;
  const setCrop = (tx, id, crop) =>
    tx.query('UPDATE public.beds SET crop = $2 WHERE id = $1', [id, crop]);

  @Injectable()
  class GardenTools {
    @Tool(sow)
    async sow({ bedId, crop }, { tx, isRehearsal }) {
      if (frozen.has(bedId) && !isRehearsal)
        throw new ToolError('bed-frozen', 'The ground is frozen.');
      const before = await cropOf(tx, bedId);
      await setCrop(tx, bedId, crop);
      return { before };
    }

    @Presents(sow)
    present({ crop }, { locale, target }) {
      const words = WORDS[locale];
      const fields = [{ label: words.crop, value: words[crop] }];
      return { toolDisplayName: words.name, summary: target.displayName, fields };
    }

    @Previews(sow)
    async preview({ bedId, crop }, { tx, locale, target }) {
      const words = WORDS[locale];
      const before = words[await cropOf(tx, bedId)] ?? null;
      const fields = [{ label: words.crop, before, after: words[crop] }];
      return [{ label: target.displayName, action: 'update' as const, fields }];
    }

    @Undoes(sow)
    undo({ bedId }, { result }, { tx }) {
      return setCrop(tx, bedId, result.before);
    }

    @Tool(tidy)
    tidy({ changes }) {
      if (changes.length === 0) throw new ToolError('ai-tool-outcome-unknown', 'No answer.');
      return { tidied: true };
    }

    @Presents(tidy)
    presentTidying() {
      const fields = [{ label: 'Where', value: 'The shed' }];
      return { toolDisplayName: 'Tidy the shed', summary: 'Before the winter.', fields };
    }

    @Previews(tidy)
    previewTidying({ changes }) {
      return changes;
    }

    @Tool(weed)
    async weed(_input, { tx }) {
      await tx.query('DELETE FROM public.weeds');
    }

    @Tool(order)
    order(input) {
      return input;
    }
  }

  const host = {} as Host;
  beforeAll(async () => {
    const options = { agents, locales: ['en', 'nl'], console: { path: '/console' } };
    Object.assign(host, await startHost({ providers: [Beds, People, GardenTools], options }));
    await host.database.query('CREATE TABLE public.beds (id text PRIMARY KEY, crop text)');
    await host.database.query('CREATE TABLE public.weeds AS SELECT generate_series(1, 1200) AS id');
  });
  afterEach(() => host.model.verify());
  afterAll(() => host.close?.());

  function person(name) {
    const someone = host.person({ name });
    people.set(someone.id, { id: someone.id, name, permissions: ['assistant'] });
    return someone;
  }

  /** Empty beds with people of their own. */
  async function garden(count = 1) {
    const [owner, deputy, member] = ['Owner', 'Deputy', 'Member'].map(person);
    const roles = { [owner.id]: 'approver', [deputy.id]: 'approver', [member.id]: 'participant' };
    const ids = Array.from({ length: count }, () => randomUUID());
    ids.forEach((id, index) => beds.set(id, { id, displayName: `Bed ${index + 1}`, roles }));
    await host.database.query('INSERT INTO public.beds SELECT unnest($1::text[])', [ids]);
    return {
      owner,
      deputy,
      member,
      ids,
      sowing: (bedIds: string[] = ids, crop = 'sugar-pea') => ({
        calls: bedIds.map((bedId) => ({ tool: sow.id, input: { bedId, crop } })),
      }),
      crops: () => Promise.all(ids.map((id) => cropOf(host.database, id))),
      sowByHand: (id, crop) => setCrop(host.database, id, crop),
      freeze: (id) => frozen.add(id),
    };
  }

  return { host, garden };
}
