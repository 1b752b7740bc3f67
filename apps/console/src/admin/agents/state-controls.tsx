import type { AdminAgent, AgentState } from 'nest-assistant/client';
import type { ReactNode } from 'react';
import { CalmNotice } from '../../ui/calm-notice';
import { codeOf, Notice } from '../../ui/error-notice';
import { ConfirmButton } from '../parts/action-dialog';
import { Failure, Problem } from '../parts/failure';
import { FocusKeeper } from '../parts/focus-keeper';
import { useInstantSave } from '../parts/use-instant-save';
import { useAdminTexts } from '../texts';

const CHOSEN_STATES = ['active', 'paused', 'off'] as const;

interface Props {
  agent: AdminAgent;
  /** Places the controls, and what has to be said about the state. */
  children: (controls: ReactNode, notices: ReactNode) => ReactNode;
}

export function StateControls({ agent, children }: Props) {
  const { id, displayName, state, offBeforeStop, problem } = agent;
  const { agents: texts, states } = useAdminTexts();
  const action = useInstantSave(state, async ({ admin }, next: AgentState, base) => {
    // Without the guard, `active` would lift a stop that this page has not shown yet.
    const answer = await admin.setAgentState(id, { state: next, expectedState: base });
    return answer.state;
  });
  const isOvertaken = codeOf(action.error) === 'assistant-version-conflict';

  const controls =
    state === 'stopped' ? (
      <ConfirmButton
        className="small"
        tone="primary"
        label={texts.release}
        title={texts.releaseTitle(displayName)}
        text={offBeforeStop ? texts.releaseOffText : texts.releaseText}
        submitLabel={texts.releaseNow}
        act={({ admin }) => admin.setKillSwitch(id, false)}
      />
    ) : (
      <>
        <select
          className="input admin-state"
          aria-label={texts.state}
          value={action.pending ?? state}
          onChange={({ target }) => action.save(target.value as AgentState)}
        >
          {CHOSEN_STATES.map((each) => (
            <option key={each} value={each}>
              {states[each]}
            </option>
          ))}
        </select>
        <ConfirmButton
          className="small admin-danger"
          label={texts.stop}
          title={texts.stopTitle(displayName)}
          text={`${texts.stopText} ${texts.afterRelease[state]}`}
          submitLabel={texts.stopNow}
          act={({ admin }) => admin.setKillSwitch(id, true)}
        />
      </>
    );
  const notices = (
    <div className="admin-notices">
      {isOvertaken ? (
        <Notice role="alert">{texts.stateConflict}</Notice>
      ) : (
        <Failure error={action.error} />
      )}
      {state === 'stopped' && <Notice role="alert">{texts.stoppedText}</Notice>}
      {state === 'paused' && <CalmNotice>{texts.pausedText}</CalmNotice>}
      {state === 'off' && <CalmNotice>{texts.offText}</CalmNotice>}
      <Problem problem={problem} />
    </div>
  );
  return children(
    <FocusKeeper
      variant={state === 'stopped' ? 'stopped' : 'running'}
      className="admin-state-controls"
    >
      {controls}
    </FocusKeeper>,
    notices,
  );
}
