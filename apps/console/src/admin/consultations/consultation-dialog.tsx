import type {
  AdminConsultation,
  ConsultationCeiling,
  ConsultationChange,
  ConsultationLimits,
  SaveGuard,
} from 'nest-assistant/client';
import { useTexts } from '../../i18n/texts';
import { Notice } from '../../ui/error-notice';
import { fieldErrorsOf } from '../../ui/field';
import { ActionDialog } from '../parts/action-dialog';
import { faultsOf } from '../parts/faults';
import {
  CheckField,
  CheckList,
  NumberField,
  plainOptions,
  PolicyField,
  SelectField,
} from '../parts/fields';
import { type Setting, SettingsDiff } from '../parts/settings-diff';
import { saveOver } from '../parts/save-over';
import { useEdit } from '../parts/use-edit';
import { useAdminAction } from '../queries';
import { useAdminTexts } from '../texts';

/** How many of the server's units make one of the form's. */
const UNITS: ConsultationLimits = { maxToolCalls: 1, timeoutMs: 1000, maxAnswerChars: 1 };
const LIMITS = Object.keys(UNITS) as (keyof ConsultationLimits)[];

type Values = Required<Omit<ConsultationChange, keyof SaveGuard>>;

const BLANK: Values = {
  routes: [],
  allowRequests: false,
  allowMcp: false,
  policy: null,
  limits: {},
};

export interface Target {
  subjectType: string;
  isNew: boolean;
}

interface Props {
  agentId: string;
  ceiling: ConsultationCeiling;
  freeTypes: string[];
  target: Target;
  /** A new one has this too, once someone else has added it first. */
  saved: AdminConsultation | undefined;
  onRetarget: (subjectType: string) => void;
  onClose: () => void;
}

export function ConsultationDialog({
  agentId,
  ceiling,
  freeTypes,
  target,
  saved,
  onRetarget,
  onClose,
}: Props) {
  const { consultations: texts, settings } = useAdminTexts();
  const { common } = useTexts();
  const { subjectType, isNew } = target;
  const edit = useEdit<Values>(
    [`agent:${agentId}`, 'consultation'],
    saved ?? BLANK,
    saved?.version ?? 0,
  );
  const { values, set, versions } = edit;
  const action = useAdminAction((client, version: number) =>
    saveOver(client, [`consultation:${agentId}:${subjectType}`, version], (guard) =>
      client.admin.consultations.save(agentId, subjectType, { ...values, ...guard }),
    ),
  );
  const errors = fieldErrorsOf(action.error);
  const close = () => {
    edit.discard();
    onClose();
  };
  const save = (version: number) => action.mutate(version, { onSuccess: close });
  const settingsOf = ({ policy, routes, allowRequests, allowMcp, limits }: Values): Setting[] => [
    [texts.policy, policy ?? settings.everyone],
    [texts.routes, routes.map((route) => texts.route[route])],
    [texts.allowRequests, allowRequests],
    [texts.allowMcp, allowMcp],
    ...LIMITS.map((name): Setting => [
      texts[name],
      (limits[name] ?? ceiling.limits[name]) / UNITS[name],
    ]),
  ];
  return (
    <ActionDialog
      title={isNew ? texts.add : texts.about(subjectType)}
      submitLabel={common.save}
      action={action}
      onSubmit={() => save(isNew ? 0 : versions.edited)}
      overwrite={{
        diff: edit.theirs && (
          <SettingsDiff before={edit.theirs} after={values} settingsOf={settingsOf} />
        ),
        save: () => save(versions.saved),
      }}
      onClose={close}
    >
      {!isNew && !saved && <Notice role="alert">{texts.deletedMeanwhile}</Notice>}
      {isNew && (
        <SelectField
          label={texts.subjectType}
          errors={errors.subjectType}
          options={plainOptions(freeTypes)}
          value={subjectType}
          onChange={onRetarget}
        />
      )}
      <PolicyField
        label={texts.policy}
        none={settings.everyone}
        errors={errors.policy}
        value={values.policy}
        onChange={(policy) => set({ policy })}
      />
      <CheckList
        label={texts.routes}
        isRanked
        hint={texts.routesHint}
        errors={errors.routes}
        options={ceiling.routes.map((route) => [route, texts.route[route]] as const)}
        value={values.routes}
        onChange={(routes) => set({ routes })}
      />
      {(['allowRequests', 'allowMcp'] as const)
        .filter((name) => ceiling[name] || values[name])
        .map((name) => (
          <CheckField
            key={name}
            label={texts[name]}
            value={values[name]}
            onChange={(isOn) => set({ [name]: isOn })}
          />
        ))}
      <h3>{texts.limits}</h3>
      <div className="admin-fields narrow">
        {LIMITS.map((name) => {
          const limit = values.limits[name];
          const most = ceiling.limits[name] / UNITS[name];
          return (
            <NumberField
              key={name}
              label={texts[name]}
              hint={texts.atMost(most)}
              errors={faultsOf(action.error)
                .filter(({ place }) => place === `limits.${name}`)
                .map(({ reason }) => reason)}
              min={name === 'maxToolCalls' ? 0 : 1 / UNITS[name]}
              max={most}
              step={1 / UNITS[name]}
              value={limit && limit / UNITS[name]}
              onChange={(given) =>
                set({
                  limits: { ...values.limits, [name]: given && Math.round(given * UNITS[name]) },
                })
              }
            />
          );
        })}
      </div>
    </ActionDialog>
  );
}
