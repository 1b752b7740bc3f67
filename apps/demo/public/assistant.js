import { element, showStatus, withText } from './page.js';
import { callApi, currentToken } from './session.js';

const PROJECT_PAGE = /^\/project\.html\?id=([\w-]+)$/;

/** The widget, told which project the person is looking at. `redraw` shows the one in the address. */
export function createAssistant(shownProject, redraw) {
  const chat = document.createElement('nest-assistant-chat');
  // The widget remembers the open chat by its id, so each project's page opens with its own.
  chat.id = `chat-${shownProject().id}`;
  chat.setAttribute('agent-id', 'assistant');
  chat.setAttribute('sign-in-url', '/?returnTo={returnTo}');
  chat.options = { baseUrl: '/api/assistant', token: currentToken };
  chat.pageContext = () => {
    const { id, name } = shownProject();
    return {
      route: location.pathname + location.search,
      title: name,
      entities: [{ type: 'project', id, label: name }],
    };
  };
  chat.suggestions = [
    'Tell me about this project',
    'Add a note: kick-off is on Monday',
    'Ask Triage about this project',
  ];
  chat.renderers = { 'projects.get': drawProject };

  async function open(path) {
    history.pushState(null, '', path);
    await redraw();
  }

  // Only a project's page has the chat, so other links go to a new tab.
  chat.openLink = (path) => PROJECT_PAGE.test(path) && open(path);
  chat.pageActions = {
    navigate: {
      description: "Opens a project's page, whose path is /project.html?id=<id>.",
      inputSchema: objectWith({ path: { type: 'string' } }),
      async run({ path }) {
        const id = PROJECT_PAGE.exec(path)?.[1];
        if (!id) throw new Error("That is not a project's page.");
        // Fails for a project that the person may not see, before the address changes.
        await callApi(`demo/projects/${id}`);
        await open(path);
        return { path };
      },
    },
    'fill-form': {
      description: 'Types into the form "Report an issue". The person sends it.',
      inputSchema: objectWith({ fields: objectWith({ issue: { type: 'string' } }) }),
      run({ fields }) {
        if (element('report').hidden) throw new Error('This person cannot report an issue here.');
        element('issue').value = fields.issue;
        return { filled: true };
      },
    },
  };
  return chat;
}

function objectWith(properties) {
  return { type: 'object', properties, required: Object.keys(properties) };
}

/** The classes are those of the page's own style sheet. */
function drawProject({ name, status }, card) {
  const badge = Object.assign(document.createElement('span'), { className: 'badge' });
  showStatus(badge, status);
  card.className = 'panel project-head';
  card.append(withText('strong', name), badge);
}
