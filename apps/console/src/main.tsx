import '@fontsource-variable/inter/wght.css';
import './ui/theme.css';
import './ui/controls.css';
import { StrictMode } from 'react';
import { createRoot } from 'react-dom/client';
import { refuseStrayDrops } from './chat/files/file-drops';
import { App } from './shell/app';
import { readSettings } from './shell/settings';
import { leaveKeyToInputMethod } from './ui/input-method';

const root = document.getElementById('root');
if (!root) throw new Error('The page has no element to render into.');

refuseStrayDrops(document);
addEventListener('keydown', leaveKeyToInputMethod, { capture: true });
createRoot(root).render(
  <StrictMode>
    <App settings={readSettings()} />
  </StrictMode>,
);
