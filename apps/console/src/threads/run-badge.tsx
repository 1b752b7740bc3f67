import type { RunStatus } from 'nest-assistant/client';
import { useThreadTexts } from './texts';

const tones: Partial<Record<RunStatus, string>> = {
  running: 'working',
  'waiting-for-approval': 'attention',
  'waiting-for-answer': 'attention',
  completed: 'success',
  failed: 'danger',
};

export function RunBadge({ status }: { status: RunStatus }) {
  return (
    <span className="badge" data-tone={tones[status]}>
      {useThreadTexts().runs.status[status]}
    </span>
  );
}
