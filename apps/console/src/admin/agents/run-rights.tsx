import type { AdminAgent, RunCatalog, RunSettings } from 'nest-assistant/client';
import { CheckField, CheckList, plainOptions, PolicyField, SelectField } from '../parts/fields';
import { useToolName, useTools } from '../queries';
import { useAdminTexts } from '../texts';
import { selects } from './selectors';

interface Props {
  agent: AdminAgent;
  catalog: RunCatalog;
  values: RunSettings;
  set: (change: Partial<RunSettings>) => void;
}

/** Who may start an agent, who approves, and with whose rights it works. */
export function RunRights({ agent, catalog, values, set }: Props) {
  const texts = useAdminTexts().run;
  const code = agent.code?.run;
  const fixed = code ? { disabled: true, hint: texts.setInCode } : {};
  const policies = plainOptions(catalog.approvalPolicies);
  const mutations = (useTools().data ?? []).filter(
    ({ id, effect, source }) =>
      effect === 'mutation' &&
      ['local', 'route'].includes(source) &&
      selects(agent.toolSelectors, id),
  );
  const choosable = !code && policies.length > 0 ? mutations.map(({ id }) => id) : [];
  const nameOfTool = useToolName();
  const byTool = new Map(Object.entries(values.approvalPolicyByTool));
  const { accountability } = values;
  const accounts = catalog.serviceAccounts.map(
    ({ actorId, description }) => [`account:${actorId}`, description] as const,
  );

  function setPolicyOf(toolId: string, policy: string) {
    const all = Object.entries({ ...values.approvalPolicyByTool, [toolId]: policy });
    set({ approvalPolicyByTool: Object.fromEntries(all.filter(([, id]) => id !== '')) });
  }

  return (
    <>
      <div className="admin-fields wide">
        <PolicyField
          label={texts.runPolicy}
          none={texts.byRole}
          disabled={Boolean(code?.runPolicy)}
          value={values.runPolicy}
          onChange={(runPolicy) => set({ runPolicy })}
        />
        <PolicyField
          label={texts.viewPolicy}
          none={texts.byRole}
          disabled={Boolean(code?.viewPolicy)}
          value={values.viewPolicy}
          onChange={(viewPolicy) => set({ viewPolicy })}
        />
        <SelectField
          {...fixed}
          label={texts.accountability}
          options={[
            ['agent', texts.itself],
            ...(code ? [['responsible-person', texts.responsible] as const] : []),
            ...accounts,
          ]}
          value={
            accountability.kind === 'service-account'
              ? `account:${accountability.actorId}`
              : accountability.kind
          }
          onChange={(chosen: string) =>
            set({
              accountability:
                chosen === 'agent'
                  ? { kind: 'agent' }
                  : { kind: 'service-account', actorId: chosen.slice('account:'.length) },
            })
          }
        />
        <SelectField
          {...fixed}
          label={texts.approvalPolicy}
          options={[['', texts.defaultPolicy], ...policies]}
          value={values.approvalPolicy ?? ''}
          onChange={(id) => set({ approvalPolicy: id || null })}
        />
        {[...new Set([...choosable, ...byTool.keys()])].map((id) => (
          <SelectField
            {...fixed}
            key={id}
            label={`${texts.approvalPolicy}: ${nameOfTool(id)}`}
            options={[['', texts.samePolicy], ...policies]}
            value={byTool.get(id) ?? ''}
            onChange={(policy) => setPolicyOf(id, policy)}
          />
        ))}
      </div>
      {code && <LentRights code={code} values={values} set={set} />}
    </>
  );
}

/** Only the code can give these, and an override can take them away. */
function LentRights({ code, values, set }: Pick<Props, 'values' | 'set'> & { code: RunSettings }) {
  const texts = useAdminTexts().run;
  const nameOfTool = useToolName();
  const named = (ids: string[]) => ids.map((id) => [id, nameOfTool(id)] as const);
  const idsOf = (grants: RunSettings['grants']) => grants.map(({ toolId }) => toolId);
  const isTriggerOnly = ({ triggerOnly }: RunSettings['grants'][number]) => triggerOnly;
  const setGrants = (granted: string[], triggerOnly: string[]) =>
    set({
      grants: code.grants
        .filter(({ toolId }) => granted.includes(toolId))
        .map((grant) => ({
          ...grant,
          triggerOnly: grant.triggerOnly || triggerOnly.includes(grant.toolId),
        })),
    });
  const [granted, triggerOnly] = [idsOf(values.grants), idsOf(values.grants.filter(isTriggerOnly))];
  return (
    <div className="admin-fields wide">
      {code.grants.length > 0 && (
        <CheckList
          label={texts.grants}
          options={named(idsOf(code.grants))}
          value={granted}
          onChange={(ids) => setGrants(ids, triggerOnly)}
        />
      )}
      {granted.length > 0 && (
        <CheckList
          label={texts.triggerOnly}
          options={named(granted)}
          value={triggerOnly}
          onChange={(ids) => setGrants(granted, ids)}
        />
      )}
      {code.handOffTo.length > 0 && (
        <CheckList
          label={texts.handOffTo}
          options={plainOptions(code.handOffTo)}
          value={values.handOffTo}
          onChange={(handOffTo) => set({ handOffTo })}
        />
      )}
      {code.delegateFromInitiator && (
        <CheckField
          label={texts.delegateFromInitiator}
          value={values.delegateFromInitiator}
          onChange={(delegateFromInitiator) => set({ delegateFromInitiator })}
        />
      )}
    </div>
  );
}
