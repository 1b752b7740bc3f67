import { ChevronRight } from 'lucide-react';
import type { McpTool, McpToolChange } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { Preview } from '../../chat/preview';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { ActionDialog } from '../parts/action-dialog';
import { Failure } from '../parts/failure';
import { CheckField, optionsOf, TextField } from '../parts/fields';
import { useEdit } from '../parts/use-edit';
import { useAdminAction } from '../queries';
import { useAdminTexts } from '../texts';

export function ToolItem({ serverId, tool }: { serverId: string; tool: McpTool }) {
  const { mcp: texts, effects } = useAdminTexts();
  const { common } = useTexts();
  const titleId = useId();
  const [isConfirming, setConfirming] = useState(false);
  const { remoteName, isEnabled, effect, status, problem, version: expectedVersion } = tool;
  const override = useEdit(
    [`server:${serverId}`, `tool:${remoteName}`],
    { descriptionOverride: tool.descriptionOverride ?? '' },
    expectedVersion,
  );
  const action = useAdminAction(({ admin }, change: Partial<McpToolChange>) =>
    admin.mcpServers.saveTool(serverId, remoteName, {
      isEnabled,
      effect,
      ...change,
      expectedVersion,
    }),
  );
  const shown = { isEnabled, effect, ...(action.isPending && action.variables) };
  const save = (change: Partial<McpToolChange>, onSuccess?: () => void) => {
    if (!action.isPending) action.mutate(change, { onSuccess });
  };
  return (
    <li className="area-item" aria-labelledby={titleId}>
      <div className="area-item-head">
        <h2 id={titleId}>{remoteName}</h2>
        {status !== 'available' && (
          <span className="badge" data-tone="attention">
            {texts.status[status]}
          </span>
        )}
      </div>
      <p className="area-note admin-text">{tool.description}</p>
      {problem && status !== 'missing' && <Notice>{problem}</Notice>}
      <div className="admin-toolbar">
        <CheckField
          label={texts.enabled}
          disabled={problem !== undefined}
          value={shown.isEnabled}
          onChange={(next) => save({ isEnabled: next })}
        />
        <select
          className="input admin-state"
          aria-label={texts.effect}
          value={shown.effect}
          onChange={({ target }) =>
            target.value === 'read-only'
              ? setConfirming(true)
              : save({ effect: target.value as McpTool['effect'] })
          }
        >
          {optionsOf(effects).map(([each, label]) => (
            <option key={each} value={each}>
              {label}
            </option>
          ))}
        </select>
      </div>
      {isConfirming ? (
        <ActionDialog
          title={texts.readOnlyTitle}
          submitLabel={texts.readOnlyConfirm}
          action={action}
          onSubmit={() => save({ effect: 'read-only' }, () => setConfirming(false))}
          onClose={() => setConfirming(false)}
        >
          <p className="dialog-text">{texts.readOnlyText}</p>
        </ActionDialog>
      ) : (
        <Failure error={action.error} />
      )}
      <details className="admin-details">
        <summary>
          {texts.details}
          <ChevronRight className="chevron" />
        </summary>
        <div className="form">
          <Preview label={texts.schema} json={JSON.stringify(tool.inputSchema)} />
          <TextField
            label={texts.override}
            hint={texts.overrideHint}
            rows={2}
            value={override.values.descriptionOverride}
            onChange={(descriptionOverride) => override.set({ descriptionOverride })}
          />
          {'descriptionOverride' in override.changes && (
            <div className="actions">
              <ActionButton
                className="small primary"
                onPress={() => save(override.values, override.discard)}
              >
                {common.save}
              </ActionButton>
            </div>
          )}
        </div>
      </details>
    </li>
  );
}
