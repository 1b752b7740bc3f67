import { Plus } from 'lucide-react';
import type { FieldError, ScheduleSettings } from 'nest-assistant/client';
import { ActionButton } from '../../ui/action-button';
import { optionsOf, plainOptions, SelectField, TextField } from '../parts/fields';
import { useAdminTexts } from '../texts';
import { BudgetWarning, ScheduleTimes, useSchedulePreviews } from './schedule-preview';

interface Props {
  agentId: string;
  /** Of runs in a day. */
  budget: number | undefined;
  perDivision: boolean;
  subjectSets: string[];
  worksOnApplication: boolean;
  errorsOf: (index: number, field: keyof ScheduleSettings) => FieldError[];
  value: ScheduleSettings[];
  onChange: (schedules: ScheduleSettings[]) => void;
}

const TIME_ZONES = plainOptions([
  'UTC',
  ...Intl.supportedValuesOf('timeZone').filter((zone) => zone !== 'UTC'),
]);

export function Schedules(props: Props) {
  const {
    agentId,
    budget,
    perDivision,
    subjectSets,
    worksOnApplication,
    errorsOf,
    value,
    onChange,
  } = props;
  const { run: texts, scheduleTimes, common } = useAdminTexts();
  const { previews, runsPerDay, isError } = useSchedulePreviews(agentId, value);
  const withoutSet = perDivision ? 'division' : 'application';
  const subjects = [
    ...(worksOnApplication ? [['', texts.application] as const] : []),
    ...plainOptions(subjectSets),
  ];

  function add() {
    let number = 1;
    while (value.some(({ id }) => id === `schedule-${number}`)) number += 1;
    const { timeZone } = Intl.DateTimeFormat().resolvedOptions();
    onChange([
      ...value,
      {
        id: `schedule-${number}`,
        cron: '0 8 * * 1-5',
        timeZone,
        subjectSet: subjectSets[0] ?? null,
        message: '',
        whenBusy: 'coalesce',
      },
    ]);
  }

  return (
    <>
      <div role="status">
        <BudgetWarning
          runsPerDay={runsPerDay}
          budget={budget}
          hasManySubjects={value.some(({ subjectSet }) => subjectSet !== null || perDivision)}
        />
      </div>
      {value.map((schedule, index) => {
        const set = (change: Partial<ScheduleSettings>) =>
          onChange(value.with(index, { ...schedule, ...change }));
        const preview = previews[index];
        return (
          <div key={index} className="area-list area-item" role="group" aria-label={schedule.id}>
            <div className="admin-fields">
              <TextField
                label={common.id}
                required
                errors={errorsOf(index, 'id')}
                value={schedule.id}
                onChange={(id) => set({ id })}
              />
              <TextField
                label={texts.cron}
                hint={texts.cronHint}
                required
                errors={errorsOf(index, 'cron')}
                value={schedule.cron}
                onChange={(cron) => set({ cron })}
              />
              <SelectField
                label={texts.timeZone}
                options={TIME_ZONES}
                errors={errorsOf(index, 'timeZone')}
                value={schedule.timeZone}
                onChange={(timeZone) => set({ timeZone })}
              />
            </div>
            {preview && (
              <ScheduleTimes
                preview={preview}
                runsFor={schedule.subjectSet === null ? withoutSet : 'subject'}
              />
            )}
            {!preview && isError && <p className="area-note">{scheduleTimes.unknown}</p>}
            <div className="admin-fields wide">
              <SelectField
                label={texts.subjectSet}
                options={
                  schedule.subjectSet === null && !worksOnApplication
                    ? [['', texts.chooseSubject], ...subjects]
                    : subjects
                }
                errors={errorsOf(index, 'subjectSet')}
                value={schedule.subjectSet ?? ''}
                onChange={(name) => set({ subjectSet: name || null })}
              />
              <SelectField
                label={texts.whenBusy}
                options={optionsOf(texts.busy)}
                value={schedule.whenBusy}
                onChange={(whenBusy) => set({ whenBusy })}
              />
            </div>
            <TextField
              label={texts.message}
              rows={2}
              required
              errors={errorsOf(index, 'message')}
              value={schedule.message}
              onChange={(message) => set({ message })}
            />
            <div className="actions">
              <ActionButton className="small" onPress={() => onChange(value.toSpliced(index, 1))}>
                {texts.removeSchedule}
              </ActionButton>
            </div>
          </div>
        );
      })}
      {subjects.length === 0 ? (
        <p className="area-note">{texts.noSubjects}</p>
      ) : (
        <div>
          <ActionButton className="small" onPress={add}>
            <Plus />
            {texts.addSchedule}
          </ActionButton>
        </div>
      )}
    </>
  );
}
