import { MessageSquare } from 'lucide-react';
import type { AdminAgent, RunSettings } from 'nest-assistant/client';
import { Notice } from '../../ui/error-notice';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { EditPage } from '../parts/edit-page';
import { faultsOf } from '../parts/faults';
import { CheckField, CheckList } from '../parts/fields';
import { Page, Section } from '../parts/layout';
import { saveOver } from '../parts/save-over';
import { useEdit } from '../parts/use-edit';
import { useAdminAction, useAdminQuery } from '../queries';
import { useAdminTexts } from '../texts';
import { AgentDiff } from './agent-diff';
import { BudgetFields } from './budget-fields';
import { NEW_RUN } from './new-run';
import { RunRights } from './run-rights';
import { RunTools } from './run-tools';
import { Schedules } from './schedules';
import { includesType } from './selectors';

/** Without what only the form knows. */
function settingsIn(values: Partial<RunSettings>): Partial<RunSettings> {
  return Object.fromEntries(Object.entries(values).filter(([name]) => name in NEW_RUN));
}

export function RunTab({ agent }: { agent: AdminAgent }) {
  const texts = useAdminTexts().run;
  const { id, code } = agent;
  const base = agent.run ?? code?.run ?? NEW_RUN;
  // Turning it off changes `whole`, so that whatever someone else has saved in it is a conflict.
  const edit = useEdit(
    [`agent:${id}`, 'run'],
    { ...base, isOn: agent.run !== null, whole: agent.run },
    agent.version,
  );
  const { values, set } = edit;
  const action = useAdminAction((client, version: number) =>
    saveOver(client, [`agent:${id}`, version], (guard) =>
      client.admin.saveAgent(id, { run: values.isOn ? settingsIn(edit.changes) : null, ...guard }),
    ),
  );
  const query = useAdminQuery(['catalog'], ({ admin }, options) => admin.runCatalog(options));
  const catalog = query.data;
  if (code?.run === null)
    return (
      <Page>
        <Placeholder icon={MessageSquare} title={texts.notInCodeTitle} text={texts.notInCodeText} />
      </Page>
    );

  const labels: Record<string, string | undefined> = {
    '*': texts.everyObject,
    'nh-system': texts.application,
  };
  const types = ['*', ...(catalog?.subjectTypes ?? [])].filter(
    (type) => !code?.run || includesType(code.run.worksOn, type),
  );
  const triggers =
    catalog?.triggers.filter(({ agentId }) => agentId === id).map((trigger) => trigger.id) ?? [];
  const errorsAt = (place: string) =>
    faultsOf(action.error)
      .flatMap((fault) => (fault.place === `run.${place}` ? fault.reason : []))
      .slice(0, 1);
  const worksOnApplication = includesType(values.worksOn, 'nh-system');
  const agentWith = (each: typeof values) => ({
    ...agent,
    run: each.isOn ? { ...base, ...settingsIn(each) } : null,
  });
  const { accountability, grants, delegateFromInitiator } = values;
  const wouldBeLost =
    agent.run === null && !values.isOn && Object.keys(settingsIn(edit.changes)).length > 0;
  return (
    <EditPage
      edit={edit}
      action={action}
      compare={(theirs, mine) => (
        <AgentDiff before={mine.isOn ? agentWith(theirs) : agent} after={agentWith(mine)} />
      )}
      obstacle={wouldBeLost ? texts.offObstacle : undefined}
    >
      <CheckField
        label={texts.enabled}
        hint={texts.enabledHint}
        value={values.isOn}
        onChange={(isOn) => set({ isOn, whole: isOn ? agent.run : null })}
      />
      {agent.run && !values.isOn && <Notice>{texts.offWarning}</Notice>}
      {values.isOn && <LoadState query={query} />}
      {values.isOn && catalog && (
        <>
          <CheckList
            label={texts.worksOn}
            options={types.map((type) => [type, labels[type] ?? type] as const)}
            errors={errorsAt('worksOn')}
            value={values.worksOn}
            onChange={(worksOn) => set({ worksOn })}
          />
          {catalog.hasDivisions && worksOnApplication && (
            <CheckField
              label={texts.perDivision}
              disabled={code !== null}
              value={values.perDivision}
              onChange={(perDivision) => set({ perDivision })}
            />
          )}
          <Section title={texts.people}>
            <RunRights agent={agent} catalog={catalog} values={values} set={set} />
          </Section>
          <RunTools
            agentId={id}
            draft={{ run: { accountability, grants, delegateFromInitiator } }}
          />
          <Section title={texts.dailyBudget}>
            <BudgetFields
              ceiling={code?.run?.dailyBudget}
              defaultTokens={catalog.dailyTokenBudget}
              errorsOf={(name) => errorsAt(`dailyBudget.${name}`)}
              value={values.dailyBudget}
              onChange={(dailyBudget) => set({ dailyBudget })}
            />
          </Section>
          <Section title={texts.schedules}>
            {triggers.length > 0 && (
              <p className="area-note">{texts.triggers(triggers.join(', '))}</p>
            )}
            <Schedules
              agentId={id}
              budget={values.dailyBudget.runs ?? code?.run?.dailyBudget.runs ?? undefined}
              perDivision={values.perDivision}
              subjectSets={catalog.subjectSets}
              worksOnApplication={worksOnApplication}
              errorsOf={(index, field) => errorsAt(`schedules[${index}].${field}`)}
              value={values.schedules}
              onChange={(schedules) => {
                // A refusal names schedules by their position.
                if (action.isError && schedules.length < values.schedules.length) action.reset();
                set({ schedules });
              }}
            />
          </Section>
        </>
      )}
    </EditPage>
  );
}
