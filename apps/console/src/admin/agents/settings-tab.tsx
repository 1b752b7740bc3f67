import type { AdminAgent, AgentFields } from 'nest-assistant/client';
import { useNavigate } from 'react-router';
import { CalmNotice } from '../../ui/calm-notice';
import { fieldErrorsOf } from '../../ui/field';
import { LoadState } from '../../ui/load-state';
import { ConfirmButton } from '../parts/action-dialog';
import { EditPage } from '../parts/edit-page';
import { CheckList, plainOptions, PolicyField, SelectField, TextField } from '../parts/fields';
import { Section } from '../parts/layout';
import { saveOver } from '../parts/save-over';
import { type Edit, useEdit, useForgetEdits } from '../parts/use-edit';
import { useAdminAction, useChoices, useServers } from '../queries';
import { useAdminTexts } from '../texts';
import { AgentDiff } from './agent-diff';
import { ChatFields, withoutBlankLines } from './chat-fields';
import { RunTools } from './run-tools';
import { ToolPicker } from './tool-picker';

const AUTONOMIES = ['observe', 'propose', 'execute'] as const;

export function useSettingsEdit(agent: AdminAgent): Edit<AgentFields> {
  return useEdit<AgentFields>([`agent:${agent.id}`, 'settings'], agent, agent.version);
}

export function SettingsTab({ agent }: { agent: AdminAgent }) {
  const { fields, settings: texts } = useAdminTexts();
  const { id, code } = agent;
  const edit = useSettingsEdit(agent);
  const { values, set } = edit;
  const action = useAdminAction((client, version: number) =>
    saveOver(client, [`agent:${id}`, version], (guard) =>
      client.admin.saveAgent(id, { ...withoutBlankLines(edit.changes), ...guard }),
    ),
  );
  const errors = fieldErrorsOf(action.error);
  const choices = useChoices();
  const profiles = choices.data?.chatProfiles ?? [];
  const servers = useServers().data ?? [];
  const autonomies = AUTONOMIES.slice(0, AUTONOMIES.indexOf(code?.autonomy ?? 'execute') + 1);

  return (
    <EditPage
      edit={edit}
      action={action}
      compare={(theirs, mine) => <AgentDiff before={theirs} after={mine} />}
      after={code ? <Override agent={agent} code={code} /> : <Deletion agent={agent} />}
    >
      <Section title={texts.identity}>
        <TextField
          label={fields.displayName}
          errors={errors.displayName}
          value={values.displayName}
          onChange={(displayName) => set({ displayName })}
        />
        <TextField
          label={fields.description}
          hint={texts.descriptionHint}
          rows={1}
          errors={errors.description}
          value={values.description ?? ''}
          onChange={(text) => set({ description: text || null })}
        />
        <TextField
          label={fields.instructions}
          rows={8}
          errors={errors.instructions}
          value={values.instructions}
          onChange={(instructions) => set({ instructions })}
        />
      </Section>
      <Section title={texts.abilities}>
        {choices.isError && <LoadState query={choices} />}
        <div className="admin-fields">
          <SelectField
            label={fields.autonomy}
            errors={errors.autonomy}
            options={autonomies.map((each) => [each, texts.autonomy[each]] as const)}
            value={values.autonomy}
            onChange={(autonomy) => set({ autonomy })}
          />
          <SelectField
            label={fields.chatProfile}
            errors={errors.chatProfile}
            options={plainOptions(profiles)}
            value={values.chatProfile}
            onChange={(chatProfile) => set({ chatProfile })}
          />
          <PolicyField
            label={fields.requiredPolicy}
            none={texts.everyone}
            errors={errors.requiredPolicy}
            disabled={Boolean(code?.requiredPolicy)}
            value={values.requiredPolicy}
            onChange={(requiredPolicy) => set({ requiredPolicy })}
          />
        </div>
        <ToolPicker
          agentId={id}
          ceiling={code?.toolSelectors}
          errors={errors.toolSelectors}
          value={values.toolSelectors}
          onChange={(toolSelectors) => set({ toolSelectors })}
        />
        {servers.length + values.mcpServerIds.length > 0 && (
          <CheckList
            label={fields.mcpServerIds}
            errors={errors.mcpServerIds}
            options={servers.map((server) => [server.id, server.displayName] as const)}
            value={values.mcpServerIds}
            onChange={(mcpServerIds) => set({ mcpServerIds })}
          />
        )}
      </Section>
      {agent.run && (
        <RunTools
          agentId={id}
          draft={{
            toolSelectors: values.toolSelectors,
            mcpServerIds: values.mcpServerIds,
            autonomy: values.autonomy,
          }}
        />
      )}
      {!code && <ChatFields edit={edit} errors={errors} />}
    </EditPage>
  );
}

function Override({ agent, code }: { agent: AdminAgent; code: AgentFields }) {
  const texts = useAdminTexts().override;
  if (!agent.isOverridden) return null;
  const reset = (
    <ConfirmButton
      className="small"
      label={texts.reset}
      text={texts.resetText}
      submitLabel={texts.confirm}
      act={(client) =>
        saveOver(client, [`agent:${agent.id}`, agent.version], (guard) =>
          client.admin.resetAgent(agent.id, guard),
        )
      }
    />
  );
  return (
    <Section title={texts.title} actions={reset}>
      {agent.hasCodeChanged && <CalmNotice>{texts.codeChanged}</CalmNotice>}
      <AgentDiff before={{ ...code, isEnabled: agent.isEnabled }} after={agent} />
    </Section>
  );
}

function Deletion({ agent: { id, displayName, version } }: { agent: AdminAgent }) {
  const { agents: texts, common } = useAdminTexts();
  const navigate = useNavigate();
  const forgetEdits = useForgetEdits();
  return (
    <div className="admin-toolbar">
      <ConfirmButton
        className="admin-danger"
        label={texts.delete}
        title={texts.deleteTitle(displayName)}
        text={texts.deleteText}
        submitLabel={common.delete}
        act={async ({ admin }) => {
          await admin.deleteAgent(id, { expectedVersion: version });
          forgetEdits(`agent:${id}`);
          await navigate('/admin/agents');
        }}
      />
    </div>
  );
}
