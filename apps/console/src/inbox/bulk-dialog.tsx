import { useMutation } from '@tanstack/react-query';
import type { BulkOutcome, Proposal } from 'nest-assistant/client';
import { useChatStore } from '../chat/state/chat-context';
import type { ChatStore } from '../chat/state/chat-store';
import { useTexts } from '../i18n/texts';
import { refreshWork } from '../shell/agent-work';
import { Dialog } from '../ui/dialog';
import { Notice } from '../ui/error-notice';
import { Form } from '../ui/form';
import { submitOnModifiedEnter } from '../ui/submit-keys';
import { decideMany } from './proposal/decide-many';
import { Marks } from './proposal/marks';
import { nameOf, useGist } from './proposal/presentation';
import { ReasonForm } from '../chat/approval/reason-form';
import { useInboxTexts } from './texts';
import { toVerdict, type Verdict, verdictOn } from './verdict';

const DRAFT_KEY = 'reason.many';

export interface BulkRequest {
  decision: 'approve' | 'reject';
  proposals: Proposal[];
}

export interface BulkResult {
  decision: BulkRequest['decision'];
  decided: Proposal[];
  refused: { proposal: Proposal; code: string | null; verdict?: Verdict }[];
}

interface Props extends BulkRequest {
  onDone: (result: BulkResult) => void;
  onClose: () => void;
}

export function BulkDialog({ decision, proposals, onDone, onClose }: Props) {
  const texts = useTexts();
  const own = useInboxTexts();
  const store = useChatStore();
  const { mutate, isPending, error } = useMutation({
    mutationFn: async (reason: string | undefined) => {
      const outcomes = await decideMany(store, proposals, { decision, reason });
      return Promise.all(
        outcomes.map(async (each) => ({ ...each, verdict: await verdictOf(store, each) })),
      );
    },
    onSuccess: (outcomes) => {
      void refreshWork(store.queries);
      const results = proposals.flatMap((proposal) =>
        outcomes
          .filter(({ approvalId }) => approvalId === proposal.approvalId)
          .map((outcome) => ({ ...outcome, proposal })),
      );
      const refused = results.filter(({ ok }) => !ok);
      const decided = results.filter(({ ok }) => ok).map(({ proposal }) => proposal);
      if (decision === 'reject' && decided.length > 0) store.drafts.set(DRAFT_KEY, '');
      onDone({ decision, decided, refused });
    },
  });

  const staleCount = proposals.filter(({ isStale }) => isStale).length;
  const form = {
    isPending,
    error,
    onCancel: onClose,
    submitLabel: own.bulk.confirm[decision](proposals.length),
  };
  const summary = (
    <ul
      className="area-list inbox-bulk"
      aria-label={own.list}
      tabIndex={0}
      data-initial-focus={decision === 'approve' || undefined}
    >
      {proposals.map((proposal) => (
        <Line key={proposal.approvalId} proposal={proposal} />
      ))}
    </ul>
  );
  return (
    <Dialog title={own.bulk.title[decision](proposals.length)} onClose={onClose}>
      <div className="form" onKeyDown={submitOnModifiedEnter}>
        {decision === 'approve' ? (
          <Form {...form} isDecision onSubmit={() => mutate(undefined)}>
            {summary}
            {staleCount > 0 && <Notice>{own.bulk.stale(staleCount)}</Notice>}
          </Form>
        ) : (
          <>
            {summary}
            <ReasonForm
              {...form}
              draftKey={DRAFT_KEY}
              label={texts.approval.reason}
              hint={own.proposal.reasonHint}
              tone="danger"
              onSubmit={mutate}
            />
          </>
        )}
      </div>
    </Dialog>
  );
}

/** One that a chat waited for was decided through that chat, whose refusal has no more than a code. */
async function verdictOf({ client }: ChatStore, { approvalId, code, decided }: BulkOutcome) {
  if (decided) return toVerdict(decided);
  if (code !== 'assistant-approval-not-pending') return undefined;
  return client.approvals.get(approvalId).then(verdictOn, () => undefined);
}

function Line({ proposal }: { proposal: Proposal }) {
  return (
    <li>
      <strong>{nameOf(proposal)}</strong> <Marks proposal={proposal} />
      <p>{useGist(proposal)}</p>
    </li>
  );
}
