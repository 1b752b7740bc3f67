import { bundle, exampleIn, examplesIn } from './doc-examples.js';

/** Shows what `window.view` names, and hands the hooks to the test as `window.hooks`. `signIn` gives the provider a token as a string. */
const APP = `
  import { cloneElement, StrictMode, useSyncExternalStore } from 'react';
  import { useAssistant } from 'nest-assistant/react';
  const often = (look) => { const timer = setInterval(look, 20); return () => clearInterval(timer); };
  function SignedIn({ children }) {
    const [token, setToken] = useState();
    window.signIn = (token) => setToken(token ?? '');
    const { options } = children.props;
    return token === undefined ? children : cloneElement(children, { options: { ...options, token: token || undefined } });
  }
  function App() {
    const [hasForm, setHasForm] = useState(true);
    window.closeForm = () => setHasForm(false);
    const id = useSyncExternalStore(often, () => sessionStorage.getItem('chat') ?? undefined);
    const subject = window.subject ?? {};
    return {
      chat: <><Chat /><Files conversationId={id} />{hasForm && <IssueForm />}<Hooks id={id} /></>,
      proposals: <><InboxBadge /><Proposals {...subject} /><Lists {...subject} /></>,
    }[window.view];
  }
  function Hooks({ id }) {
    window.hooks = { chat: useConversation(id), assistant: useAssistant() };
    usePageActions({ script: { description: 'Runs a script.', inputSchema: { type: 'object', properties: { code: { type: 'string' } } }, run: ({ code }) => {
      localStorage.runs = Number(localStorage.runs ?? 0) + 1;
      return (0, eval)(code);
    } } });
    return null;
  }
  function Lists({ type, id }) {
    window.hooks = { inbox: useInbox({ subjectType: type, subjectId: id }) };
    return null;
  }
  const reloadSubject = () => (window.reloads = (window.reloads ?? 0) + 1);`;

const NAMED_IMPORT = /^import \{(.*)\} from '(.*)';$/gm;

/** One application, in StrictMode, of all the examples in docs/react.md. */
export function bundleReactExamples(): Promise<string> {
  const components = examplesIn('docs/react.md')
    .filter(({ language }) => language === 'tsx')
    .map(({ code }) => code)
    .join('\n')
    .replace(
      /<AssistantProvider.*<\/AssistantProvider>/s,
      '<StrictMode><SignedIn>$&</SignedIn></StrictMode>',
    );
  // The examples repeat each other's imports, which one module may not.
  const imports = [...components.matchAll(NAMED_IMPORT)].flatMap(([, names, from]) =>
    names.split(',').map((name) => `import { ${name.trim()} } from '${from}';`),
  );
  const element = exampleIn('docs/react.md', 'createElement').replace(
    /^(import .*;\n)(.*(\n.*)*)/,
    (_all, imported, rest) => `${imported}if (window.view === 'element') {${rest}}`,
  );
  return bundle(
    [...new Set(imports), APP, components.replace(NAMED_IMPORT, ''), element].join('\n'),
  );
}
