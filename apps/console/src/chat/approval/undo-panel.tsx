import { Undo2 } from 'lucide-react';
import type { Decision, Proposal } from 'nest-assistant/client';
import { useId } from 'react';
import { useTexts } from '../../i18n/texts';
import { refreshWork } from '../../shell/agent-work';
import { describeCode, ErrorNotice } from '../../ui/error-notice';
import { useChatStore } from '../state/chat-context';
import { takeFocus } from '../take-focus';
import { CardContent } from './card-content';
import { Trouble, tones } from './card-parts';
import { presentationOf } from './card-presentation';
import { DecisionPanel } from './decision-panel';
import { History } from './history';
import type { Undoing } from './use-undo';

interface Props extends Undoing {
  /** The buttons are about to go, and would take the keyboard's place on the page with them. */
  onDecided: () => void;
}

/** The foot of an executed proposal: the way to undo it, and the proposal that does so. */
export function UndoPanel({ canAsk, asking, undo, error, onDecided }: Props) {
  const texts = useTexts();
  const failure = asking.error ?? error;
  return (
    <>
      {undo && (
        <UndoCard
          key={undo.approvalId}
          undo={undo}
          takesFocus={asking.data?.approvalId === undo.approvalId}
          onDecided={onDecided}
        />
      )}
      {(canAsk || failure) && (
        <div className="decision">
          <ErrorNotice error={failure} />
          {canAsk && (
            <button
              type="button"
              className="button small undo"
              aria-disabled={asking.isPending}
              onClick={() => {
                if (!asking.isPending) asking.mutate();
              }}
            >
              <Undo2 />
              {texts.undo.ask}
            </button>
          )}
        </div>
      )}
    </>
  );
}

type CardProps = Pick<Props, 'onDecided'> & { undo: Proposal; takesFocus: boolean };

function UndoCard({ undo, takesFocus, onDecided }: CardProps) {
  const texts = useTexts();
  const { client, queries } = useChatStore();
  const titleId = useId();
  const { status, canDecide, displayName } = undo;
  const presentation = presentationOf(texts, undo, { displayName, summary: '' });
  const isWithOthers = status === 'pending' && !canDecide;
  const tone = isWithOthers ? undefined : tones[status];

  async function decide(decision: Decision) {
    try {
      await client.approvals.decide(undo, decision);
      onDecided();
    } finally {
      await refreshWork(queries);
    }
  }

  return (
    <div
      ref={takesFocus ? takeFocus : undefined}
      className="undo-card"
      role="group"
      aria-labelledby={titleId}
      tabIndex={-1}
    >
      <div className="approval-body">
        <div className="approval-head">
          <h3 id={titleId}>
            <bdi>{presentation.toolDisplayName}</bdi>
          </h3>
          <span className="badge" data-tone={tone}>
            {isWithOthers ? texts.approval.deferred : texts.approval.status[status]}
          </span>
        </div>
        <CardContent approval={undo} {...{ presentation, canDecide }}>
          <Trouble {...undo} />
          <History proposal={undo} namesAsker />
        </CardContent>
      </div>
      {isWithOthers ? (
        <p className="decision decision-hint">
          {describeCode(texts, undo.reasonCode)} {texts.approval.deferredHint}
        </p>
      ) : (
        <DecisionPanel approval={undo} onDecide={decide} />
      )}
    </div>
  );
}
