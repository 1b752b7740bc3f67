import { Bot } from 'lucide-react';
import type { AdminAgent } from 'nest-assistant/client';
import { Link, useNavigate } from 'react-router';
import { Notice } from '../../ui/error-notice';
import { fieldErrorsOf } from '../../ui/field';
import { ActionDialog } from '../parts/action-dialog';
import { Problem } from '../parts/failure';
import { TextField } from '../parts/fields';
import { IdField } from '../parts/id-field';
import { idFrom } from '../parts/id-from';
import { ListPage } from '../parts/list-page';
import { useEdit, useForgetEdits } from '../parts/use-edit';
import { useAdminAction, useAgents } from '../queries';
import { useAdminTexts } from '../texts';

export function AgentsPage() {
  const texts = useAdminTexts().agents;
  return (
    <ListPage
      texts={texts}
      icon={Bot}
      query={useAgents()}
      Row={AgentRow}
      NewDialog={NewAgentDialog}
    />
  );
}

const stateTones = { active: 'success', paused: 'attention', off: undefined, stopped: 'danger' };

function AgentRow({ item: agent }: { item: AdminAgent }) {
  const { agents: texts, states, common } = useAdminTexts();
  const fromCode = agent.isOverridden ? texts.overridden : texts.fromCode;
  return (
    <>
      <div className="area-item-head">
        <h2>
          <Link to={`/admin/agents/${agent.id}/settings`}>{agent.displayName}</Link>
        </h2>
        <span className="badge" data-tone={stateTones[agent.state]}>
          {states[agent.state]}
        </span>
      </div>
      {agent.description && <p className="area-note">{agent.description}</p>}
      <p className="area-facts">
        <span>{agent.source === 'code' ? fromCode : texts.fromAdmin}</span>
        <span>{common.version(agent.version)}</span>
        {agent.run && <span>{texts.background}</span>}
      </p>
      <Problem problem={agent.problem} />
      {agent.limitation && <Notice>{agent.limitation}</Notice>}
    </>
  );
}

function NewAgentDialog({ onClose }: { onClose: () => void }) {
  const { agents, fields, common } = useAdminTexts();
  const navigate = useNavigate();
  const { values, set, discard } = useEdit(
    ['application', 'new-agent'],
    { id: '', displayName: '', instructions: '' },
    0,
  );
  const id = values.id || idFrom(values.displayName);
  const action = useAdminAction(({ admin }) =>
    admin.createAgent({ ...values, id, toolSelectors: [] }),
  );
  const errors = fieldErrorsOf(action.error);
  const forgetEdits = useForgetEdits();
  const onSuccess = () => {
    // Someone else may have deleted an agent that had this id.
    forgetEdits(`agent:${id}`);
    discard();
    void navigate(`/admin/agents/${id}/settings`);
  };
  return (
    <ActionDialog
      title={agents.new}
      submitLabel={common.create}
      action={action}
      onSubmit={() => action.mutate(undefined, { onSuccess })}
      onClose={onClose}
    >
      <TextField
        label={fields.displayName}
        errors={errors.displayName}
        value={values.displayName}
        onChange={(displayName) => set({ displayName })}
      />
      <IdField values={values} errors={errors.id} onChange={(typed) => set({ id: typed })} />
      <TextField
        label={fields.instructions}
        rows={2}
        errors={errors.instructions}
        value={values.instructions}
        onChange={(instructions) => set({ instructions })}
      />
    </ActionDialog>
  );
}
