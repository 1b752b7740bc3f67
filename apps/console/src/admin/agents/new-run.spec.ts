import { DEFAULT_RUN } from '../../../../../libs/assistant/src/agents/run/run-settings.js';
import { NEW_RUN } from './new-run.js';

it('shows for new background work what the server will fill in', () => {
  expect(NEW_RUN).toEqual(DEFAULT_RUN);
});
