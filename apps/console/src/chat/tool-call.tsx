import {
  Ban,
  Check,
  ChevronRight,
  CircleAlert,
  CircleHelp,
  Clock,
  LoaderCircle,
  type LucideIcon,
} from 'lucide-react';
import type { ToolCallPart, ToolCallStatus } from 'nest-assistant/client';
import { sentenceFor } from '../i18n/errors';
import { useTexts } from '../i18n/texts';
import { Preview } from './preview';
import './tool-call.css';

const icons: Partial<Record<ToolCallStatus, LucideIcon>> = {
  running: LoaderCircle,
  succeeded: Check,
  failed: CircleAlert,
  'awaiting-approval': Clock,
  rejected: Ban,
  'not-executed': Ban,
};

export function ToolCall({ call }: { call: ToolCallPart }) {
  const texts = useTexts();
  const Icon = icons[call.status] ?? CircleHelp;
  const explanation = sentenceFor(texts.errors, call.resultCode);
  const isPageAction = call.toolId.startsWith('page:');
  // "Not carried out" would contradict the replaced answer above it, which made this change.
  const status =
    call.resultCode === 'assistant-already-done'
      ? texts.story.categories['already-done']
      : texts.tool.status[call.status];
  return (
    <details className="tool-call" data-status={call.status}>
      <summary>
        <Icon className={call.status === 'running' ? 'spin' : 'tool-call-icon'} />
        <bdi className="tool-call-name">{call.displayName}</bdi>
        {isPageAction && <span className="badge">{texts.tool.onPage}</span>}
        <span className={call.status === 'succeeded' ? 'sr-only' : 'tool-call-status'}>
          {status}
        </span>
        <ChevronRight className="chevron" />
      </summary>
      <div className="tool-call-body">
        {explanation && <p>{explanation}</p>}
        <Preview label={texts.tool.arguments} json={call.argumentsPreview} />
        {call.resultPreview && <Preview label={texts.tool.result} json={call.resultPreview} />}
        <code className="tool-id">
          {[call.toolId, call.resultCode].filter(Boolean).join(' · ')}
        </code>
      </div>
    </details>
  );
}
