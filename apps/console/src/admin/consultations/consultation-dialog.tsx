import type {
  AdminConsultation,
  ConsultationCeiling,
  ConsultationChange,
  ConsultationLimits,
} from 'nest-assistant/client';
import { useState } from 'react';
import { useTexts } from '../../i18n/texts';
import { fieldErrorsOf } from '../../ui/field';
import { ActionDialog } from '../parts/action-dialog';
import {
  CheckField,
  CheckList,
  NumberField,
  plainOptions,
  PolicyField,
  SelectField,
} from '../parts/fields';
import { useAdminAction } from '../queries';
import { useAdminTexts } from '../texts';

/** How many of the server's units make one of the form's. */
const UNITS: ConsultationLimits = { maxToolCalls: 1, timeoutMs: 1000, maxAnswerChars: 1 };

interface Props {
  agentId: string;
  ceiling: ConsultationCeiling;
  freeTypes: string[];
  saved: AdminConsultation | undefined;
  onClose: () => void;
}

export function ConsultationDialog({ agentId, ceiling, freeTypes, saved, onClose }: Props) {
  const { consultations: texts, settings } = useAdminTexts();
  const { common } = useTexts();
  const [values, setValues] = useState<
    Required<Omit<ConsultationChange, 'expectedVersion'>> & { subjectType: string }
  >(
    saved ?? {
      subjectType: freeTypes[0] ?? '',
      routes: [],
      allowRequests: false,
      allowMcp: false,
      policy: null,
      limits: {},
    },
  );
  const set = (change: Partial<typeof values>) => setValues({ ...values, ...change });
  const savedVersion = saved?.version ?? 0;
  const [editedVersion] = useState(savedVersion);
  const action = useAdminAction(({ consultations }, expectedVersion: number) =>
    consultations.save(agentId, values.subjectType, {
      ...values,
      expectedVersion,
    }),
  );
  const errors = fieldErrorsOf(action.error);
  return (
    <ActionDialog
      title={saved ? texts.about(saved.subjectType) : texts.add}
      submitLabel={common.save}
      action={action}
      onSubmit={() => action.mutate(editedVersion, { onSuccess: onClose })}
      onOverwrite={() => action.mutate(savedVersion, { onSuccess: onClose })}
      onClose={onClose}
    >
      {!saved && (
        <SelectField
          label={texts.subjectType}
          errors={errors.subjectType}
          options={plainOptions(freeTypes)}
          value={values.subjectType}
          onChange={(subjectType) => set({ subjectType })}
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
      <div className="admin-fields narrow">
        {(Object.keys(UNITS) as (keyof ConsultationLimits)[]).map((name) => {
          const limit = values.limits[name];
          const most = ceiling.limits[name] / UNITS[name];
          return (
            <NumberField
              key={name}
              label={texts[name]}
              hint={`≤ ${most}`}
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
