import { ChevronRight } from 'lucide-react';
import type { McpTool } from 'nest-assistant/client';
import { useId, useState } from 'react';
import { Preview } from '../../chat/preview';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { ActionDialog } from '../parts/action-dialog';
import { TextDiff } from '../parts/diff';
import { Failure } from '../parts/failure';
import { CheckField, optionsOf, TextField } from '../parts/fields';
import { saveOver } from '../parts/save-over';
import { useEdit } from '../parts/use-edit';
import { useInstantSave } from '../parts/use-instant-save';
import { useAdminTexts } from '../texts';

interface Change {
  switches?: Partial<Pick<McpTool, 'isEnabled' | 'effect'>>;
  description?: {
    text: string;
    /** What it was written against, if someone else has saved a description since. */
    overtakenVersion?: number;
  };
}

export function ToolItem({ serverId, tool }: { serverId: string; tool: McpTool }) {
  const { mcp: texts, effects, faults } = useAdminTexts();
  const { common } = useTexts();
  const titleId = useId();
  const [isConfirming, setConfirming] = useState(false);
  const { remoteName, status, problem } = tool;
  const override = useEdit(
    [`server:${serverId}`, `tool:${remoteName}`],
    { descriptionOverride: tool.descriptionOverride ?? '' },
    tool.version,
  );
  const action = useInstantSave(tool, (client, { switches, description }: Change, base) =>
    saveOver(
      client,
      [`tool:${tool.toolId}`, description?.overtakenVersion ?? base.version],
      (guard) =>
        client.admin.mcpServers.saveTool(serverId, remoteName, {
          isEnabled: base.isEnabled,
          effect: base.effect,
          ...switches,
          descriptionOverride: description?.text,
          ...guard,
        }),
    ),
  );
  const switched = action.pending?.switches;
  const shown = { ...tool, ...switched };
  const save = (change: Change['switches'], onSaved?: () => void) =>
    action.save({ switches: { ...switched, ...change } }, onSaved);

  function saveDescription(version: number) {
    const text = override.values.descriptionOverride;
    const overtakenVersion = version === tool.version ? undefined : version;
    action.save({ switches: switched, description: { text, overtakenVersion } }, override.settle);
  }

  const overwrite = action.refused?.description && {
    diff: override.theirs && (
      <TextDiff
        before={override.theirs.descriptionOverride}
        after={override.values.descriptionOverride}
      />
    ),
    save: () => saveDescription(override.versions.saved),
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
      {problem && status !== 'missing' && <Notice>{faults.schemaTooLarge}</Notice>}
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
        <Failure error={action.error} overwrite={overwrite} />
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
                isBusy={action.pending?.description !== undefined}
                onPress={() => saveDescription(override.versions.edited)}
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
