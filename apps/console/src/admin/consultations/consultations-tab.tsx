import { MessagesSquare, Plus } from 'lucide-react';
import type {
  AdminAgent,
  AdminConsultation,
  AgentConsultations,
  ConsultationRoute,
} from 'nest-assistant/client';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { LoadState } from '../../ui/load-state';
import { Placeholder } from '../../ui/placeholder';
import { includesType } from '../agents/selectors';
import { ConfirmButton } from '../parts/action-dialog';
import { Failure } from '../parts/failure';
import { CheckList } from '../parts/fields';
import { Page } from '../parts/layout';
import { useEdit } from '../parts/use-edit';
import { useInstantSave } from '../parts/use-instant-save';
import { useAdminQuery, useChoices } from '../queries';
import { useAdminTexts } from '../texts';
import { ConsultationDialog, type Target } from './consultation-dialog';

export function ConsultationsTab({ agent }: { agent: AdminAgent }) {
  const texts = useAdminTexts().consultations;
  const query = useAdminQuery(['consultations', agent.id], ({ admin }, options) =>
    admin.consultations.configuration(agent.id, options),
  );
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
      {all.length === 0 ? (
        <Placeholder
          icon={MessagesSquare}
          title={texts.emptyTitle}
          text={ceiling ? texts.emptyText : texts.notAllowed}
        />
      ) : (
        <ul className="area-list">
          {all.map((consultation, index) => (
            <ConsultationItem
              key={index}
              configuration={configuration}
              consultation={consultation}
              onEdit={() => open(consultation.subjectType, false)}
            />
          ))}
        </ul>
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

interface ItemProps {
  configuration: AgentConsultations;
  consultation: AdminConsultation;
  onEdit: () => void;
}

function ConsultationItem({ configuration, consultation, onEdit }: ItemProps) {
  const { consultations: texts, agents, common } = useAdminTexts();
  const { id } = configuration;
  const { subjectType, routes, effectiveRoutes, problems, selectedBy } = consultation;
  const isData = configuration.dataConsultations.includes(consultation);
  const action = useInstantSave(configuration, ({ admin }, on: ConsultationRoute[], { version }) =>
    admin.consultations.switchRoutes(id, { subjectType, routes: on, expectedVersion: version }),
  );
  return (
    <li className="area-item">
      <div className="area-item-head">
        <h2>{texts.about(subjectType)}</h2>
        {problems.length > 0 && (
          <span className="badge" data-tone="danger">
            {texts.outOfEffect}
          </span>
        )}
        <span className="badge">{isData ? agents.fromAdmin : agents.fromCode}</span>
      </div>
      <p className="area-facts">
        <span>
          {selectedBy.length > 0 ? texts.selectedBy(selectedBy.join(', ')) : texts.unused}
        </span>
        {consultation.allowRequests && <span>{texts.allowRequests}</span>}
        {consultation.allowMcp && <span>{texts.allowMcp}</span>}
      </p>
      {problems.map((problem) => (
        <Notice key={problem}>{problem}</Notice>
      ))}
      {problems.length === 0 && routes.length > 0 && (
        <CheckList
          label={texts.routes}
          hint={texts.routesHint}
          options={routes.map((route) => [route, texts.route[route]] as const)}
          value={action.pending ?? effectiveRoutes}
          onChange={action.save}
        />
      )}
      <Failure error={action.error} />
      {isData && (
        <div className="actions">
          {configuration.consultationCeiling && (
            <ActionButton className="small" onPress={onEdit}>
              {texts.edit}
            </ActionButton>
          )}
          <ConfirmButton
            className="small admin-danger"
            label={common.delete}
            text={texts.deleteText}
            submitLabel={common.delete}
            act={({ admin }) => admin.consultations.delete(id, subjectType)}
          />
        </div>
      )}
    </li>
  );
}
