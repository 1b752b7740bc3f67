import { MessagesSquare, Plus } from 'lucide-react';
import type { AdminAgent } from 'nest-assistant/client';
import { Link } from 'react-router';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { includesType } from '../agents/selectors';
import { Page } from '../parts/layout';
import { useEdit } from '../parts/use-edit';
import { useAdminQuery, useChoices } from '../queries';
import { useAdminTexts } from '../texts';
import { ConsultationDialog, type Target } from './consultation-dialog';
import { ConsultationList } from './consultation-list';

export function ConsultationsTab({ agent }: { agent: AdminAgent }) {
  const texts = useAdminTexts().consultations;
  const query = useAdminQuery(['consultations', agent.id], ({ admin }, options) =>
    admin.consultations.configuration(agent.id, options),
  );
  const catalog = useAdminQuery(['catalog'], ({ admin }, options) => admin.runCatalog(options));
  const choices = useChoices();
  const subjectTypes = choices.data?.subjectTypes ?? [];
  // Kept like an edit, so that the dialog is open again after a sign-in.
  const dialog = useEdit<{ target?: Target }>([`agent:${agent.id}`, 'open-consultation'], {}, 0);
  const { target } = dialog.values;
  const open = (subjectType: string, isNew: boolean) =>
    dialog.set({ target: { subjectType, isNew } });
  const configuration = query.data;
  if (configuration === undefined)
    return (
      <Page>
        <LoadState query={query} />
      </Page>
    );

  const { codeConsultations, dataConsultations, consultationCeiling: ceiling } = configuration;
  const all = [...codeConsultations, ...dataConsultations];
  const freeTypes = subjectTypes.filter(
    (type) =>
      includesType(agent.run?.worksOn ?? [], type) &&
      !all.some(({ subjectType }) => subjectType === type),
  );
  const [firstFree] = freeTypes;
  // Background work would not help where the application allows no consultations at all.
  const lacksRun = agent.run === null && catalog.data?.consultationCeiling !== null;
  const onlyChats = agent.code?.run === null;
  const whyNoRun = onlyChats ? texts.onlyChats : texts.needsRun;
  const obstacle = lacksRun ? whyNoRun : texts.notAllowed;
  const toRun = lacksRun && !onlyChats && (
    <Link className="button" to={`/admin/agents/${agent.id}/runs`}>
      {texts.toRun}
    </Link>
  );
  return (
    <Page>
      <div className="admin-toolbar">
        <p className="area-note">{texts.intro}</p>
        {ceiling && firstFree !== undefined && (
          <ActionButton onPress={() => open(firstFree, true)}>
            <Plus />
            {texts.add}
          </ActionButton>
        )}
      </div>
      {choices.isError && <LoadState query={choices} />}
      {!ceiling && (lacksRun ? all : dataConsultations).length > 0 && (
        <Notice action={toRun}>{obstacle}</Notice>
      )}
      {all.length === 0 ? (
        <Placeholder
          icon={MessagesSquare}
          title={texts.emptyTitle}
          text={ceiling ? texts.emptyText : obstacle}
        >
          {toRun}
        </Placeholder>
      ) : (
        <ConsultationList
          configuration={configuration}
          onEdit={(subjectType) => open(subjectType, false)}
        />
      )}
      {target && ceiling && (
        <ConsultationDialog
          agentId={agent.id}
          ceiling={ceiling}
          freeTypes={freeTypes}
          saved={dataConsultations.find(({ subjectType }) => subjectType === target.subjectType)}
          target={target}
          onRetarget={(subjectType) => open(subjectType, true)}
          onClose={dialog.discard}
        />
      )}
    </Page>
  );
}
