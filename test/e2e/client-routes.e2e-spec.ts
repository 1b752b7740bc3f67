import 'reflect-metadata';
import { AssistantClient } from 'nest-assistant/client';
import { declaredRoutes } from '../../libs/assistant/src/assistant.module.js';

/** Other protocols have their own clients, and a browser is redirected to the callback. */
const NOT_FOR_THE_CLIENT = [
  'ALL mcp',
  'POST ag-ui/:agentId',
  'POST ai-sdk/:agentId',
  'GET ai-sdk/:agentId/:chatId',
  'GET ai-sdk/:agentId/:chatId/stream',
  'GET mcp/oauth/callback',
];

/** The dictionary is served as a file, the hub is a socket, and the others are private. */
const NOT_A_ROUTE = ['constructor', 'dictionary', 'openHub', 'stream', 'transport'];

/** Passes for every argument: an id, a list, a body, or an object that has an id or a secret. */
const ANYTHING = Object.assign([], {
  toString: () => 'ID',
  approvalId: 'ID',
  invocationId: 'ID',
  questionId: 'ID',
  secret: 'secret',
});

/** The methods of the client and of its groups of routes, such as `admin.feedback.list`. */
function methodsOf(group: object, prefix = ''): [string, (...values: unknown[]) => any][] {
  return [...Object.getOwnPropertyNames(Object.getPrototypeOf(group)), ...Object.keys(group)]
    .filter((name) => !NOT_A_ROUTE.includes(name))
    .flatMap((name) =>
      typeof group[name] === 'function'
        ? [[prefix + name, group[name].bind(group)]]
        : methodsOf(group[name], `${prefix}${name}.`),
    );
}

test('each method of the client calls a declared route, and each route has a method', async () => {
  let requested: string | undefined;
  const client = new AssistantClient({
    baseUrl: '',
    fetch: async (url, { method }) => {
      requested = `${method} ${url.slice(1).split('?')[0]}`;
      return Response.json({}, { status: 202 });
    },
  });
  const routes = declaredRoutes().map(({ route }) => route);

  const called: string[] = [];
  for (const [name, method] of methodsOf(client)) {
    requested = undefined;
    await method(ANYTHING, ANYTHING, ANYTHING);
    const route = routes.find((each) => each.replace(/:\w+/g, 'ID') === requested);
    called.push(route ?? `${name} calls ${requested}, which is not declared`);
  }
  expect([...called, ...NOT_FOR_THE_CLIENT].sort()).toEqual(routes.sort());
});
