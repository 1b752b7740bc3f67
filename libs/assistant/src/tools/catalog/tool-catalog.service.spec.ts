import { z } from 'zod';
import { StartupProblems } from '../../platform/index.js';
import { defineTool, type ToolDefinition } from '../definition/tool-definition.js';
import { ToolCatalog } from './tool-catalog.service.js';
import { MCP_CLIENT_ID, selects } from './tool-offers.service.js';
import type { SuppliedTool, ToolUser } from './tool-source.js';

function toolOf(
  id: string,
  settings: Partial<ToolDefinition> = {},
  parts: Partial<SuppliedTool> = {},
): SuppliedTool {
  const definition = defineTool({
    id,
    description: 'A tool.',
    input: z.object({}),
    effect: 'read-only',
    ...settings,
  });
  return { definition, checks: [], handle: () => null, ...parts };
}

function catalogWith(...tools: SuppliedTool[]) {
  const problems = new StartupProblems();
  const empty: any = { declaredIds: new Set() };
  const languages: any = { namesOfTool: () => undefined };
  const catalog = new ToolCatalog(empty, empty, problems, languages, {
    on: () => undefined,
  } as any);
  const source = { name: 'routes', tools, listTools: () => source.tools };
  catalog.loadFrom(source);
  return { catalog, source, problems };
}

describe('a source of tools', () => {
  it('may have any name, and its tools get the defaults and a name for providers', () => {
    const { catalog } = catalogWith(toolOf('orders.list'));
    expect(catalog.named('orders_list')).toMatchObject({
      id: 'orders.list',
      version: 1,
      isOwn: false,
      source: { name: 'routes' },
    });
  });

  it('replaces only its own tools, and keeps those that have not changed', () => {
    const { catalog, source } = catalogWith(toolOf('same'), toolOf('changed'), toolOf('gone'));
    catalog.loadFrom({ name: 'other', listTools: () => [toolOf('foreign')] });
    const [same, changed] = catalog.tools;
    source.tools = [toolOf('same'), toolOf('changed', { version: 2 })];
    catalog.loadFrom(source);
    expect(catalog.tools.map(({ id }) => id)).toEqual(['foreign', 'same', 'changed']);
    expect(catalog.get('same')).toBe(same);
    expect(catalog.get('changed')).not.toBe(changed);
    expect(catalog.named('gone')).toBeUndefined();
  });

  it("does not take the name of another source's tool", () => {
    const { catalog } = catalogWith(toolOf('a.b'));
    catalog.loadFrom({ name: 'other', listTools: () => [toolOf('a_b')] });
    expect(new Set(catalog.tools.map(({ offer }) => offer.name)).size).toBe(2);
  });

  it("does not take the id of another source's tool, and says whose it is", () => {
    const { catalog, problems } = catalogWith(toolOf('a.b', {}, { where: 'Orders.list' }));
    const other = { name: 'other', listTools: () => [toolOf('a.b')] };
    catalog.loadFrom(other);
    catalog.loadFrom(other);
    expect(catalog.tools.map(({ source }) => source.name)).toEqual(['routes']);
    expect(() => problems.throwIfAny()).toThrow('the tool id "a.b" is also used by Orders.list');
  });

  it("keeps the library's own tools out of the list that selectors choose from", () => {
    const { catalog } = catalogWith(toolOf('supplied'));
    catalog.addOwn(toolOf('assistant.remember').definition, () => null);
    expect(catalog.tools.map(({ id }) => id)).toEqual(['supplied']);
    expect(catalog.isDeclared('assistant.remember')).toBe(true);
    expect(catalog.isDeclared('supplied')).toBe(false);
  });
});

it.each<[string, Partial<ToolUser>, string[]]>([
  ['an exact selector', { toolSelectors: ['orders.list'] }, ['orders.list']],
  ['a prefix', { toolSelectors: ['orders.*'] }, ['orders.list', 'orders.cancel']],
  [
    'a prefix, if it only observes',
    { toolSelectors: ['orders.*'], autonomy: 'observe' },
    ['orders.list'],
  ],
  ["the source's own rule", { mcpServerIds: ['shop'] }, ['orders.remote']],
  ['exposure, if it is an MCP client', { id: MCP_CLIENT_ID }, ['orders.export']],
])('an agent gets its tools by %s', (_case, settings, expected) => {
  const { catalog } = catalogWith(
    toolOf('orders.list'),
    toolOf('orders.cancel', { effect: 'mutation' }),
    toolOf('orders.export', { exposure: ['mcp'] }),
    toolOf('orders.remote', {}, { isSelectedBy: (agent) => agent.mcpServerIds.includes('shop') }),
    toolOf('ordersheet.list'),
  );
  const agent: ToolUser = {
    id: 'clerk',
    toolSelectors: [],
    mcpServerIds: [],
    autonomy: 'propose',
    ...settings,
  };
  expect(catalog.tools.filter((tool) => selects(agent, tool)).map(({ id }) => id)).toEqual(
    expected,
  );
});
