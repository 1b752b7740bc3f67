import type {
  AdminConsultation,
  AgentConsultations,
  ConsultationRoute,
} from 'nest-assistant/client';
import { useRef } from 'react';
import { useTexts } from '../../i18n/texts';
import { ActionButton } from '../../ui/action-button';
import { describeCode, Notice } from '../../ui/error-notice';
import { ConfirmButton } from '../parts/action-dialog';
import { Failure, Problem } from '../parts/failure';
import { CheckList } from '../parts/fields';
import { saveOver } from '../parts/save-over';
import { type SaveQueue, useInstantSave } from '../parts/use-instant-save';
import { useAdminTexts } from '../texts';

interface Props {
  configuration: AgentConsultations;
  onEdit: (subjectType: string) => void;
}

export function ConsultationList({ configuration, onEdit }: Props) {
  // Every switch moves the same version: the agent's.
  const queue = useRef<Promise<AgentConsultations>>(undefined);
  const all = [...configuration.codeConsultations, ...configuration.dataConsultations];
  return (
    <ul className="area-list">
      {all.map((consultation, index) => (
        <ConsultationItem
          key={index}
          configuration={configuration}
          consultation={consultation}
          queue={queue}
          onEdit={() => onEdit(consultation.subjectType)}
        />
      ))}
    </ul>
  );
}

interface ItemProps {
  configuration: AgentConsultations;
  consultation: AdminConsultation;
  queue: SaveQueue<AgentConsultations>;
  onEdit: () => void;
}

function ConsultationItem({ configuration, consultation, queue, onEdit }: ItemProps) {
  const { consultations: texts, agents, common } = useAdminTexts();
  const { id } = configuration;
  const { subjectType, routes, effectiveRoutes, problems, selectedBy } = consultation;
  const isData = configuration.dataConsultations.includes(consultation);
  const isShadowed =
    isData && configuration.codeConsultations.some((each) => each.subjectType === subjectType);
  // Without a ceiling, the tab says why for all of them.
  const hasOwnProblems = !isShadowed && (!isData || configuration.consultationCeiling !== null);
  const inCode = describeCode(useTexts(), 'assistant-consultation-in-code');
  const action = useInstantSave(
    configuration,
    (client, on: ConsultationRoute[], { version }) =>
      saveOver(client, [`agent:${id}`, version], (guard) =>
        client.admin.consultations.switchRoutes(id, { subjectType, routes: on, ...guard }),
      ),
    queue,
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
      {isShadowed && <Notice>{inCode}</Notice>}
      {hasOwnProblems && problems.map((problem) => <Problem key={problem} problem={problem} />)}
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
            act={({ admin }) =>
              admin.consultations.delete(id, subjectType, { expectedVersion: consultation.version })
            }
          />
        </div>
      )}
    </li>
  );
}
