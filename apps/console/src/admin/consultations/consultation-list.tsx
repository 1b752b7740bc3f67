import type {
  AdminConsultation,
  AgentConsultations,
  ConsultationRoute,
} from 'nest-assistant/client';
import { ActionButton } from '../../ui/action-button';
import { Notice } from '../../ui/error-notice';
import { ConfirmButton } from '../parts/action-dialog';
import { Failure } from '../parts/failure';
import { CheckList } from '../parts/fields';
import { useInstantSave } from '../parts/use-instant-save';
import { useAdminTexts } from '../texts';

interface Switch {
  subjectType: string;
  /** With the earlier choices that are still being saved, by subject type. */
  routes: Map<string, ConsultationRoute[]>;
}

interface Props {
  configuration: AgentConsultations;
  onEdit: (subjectType: string) => void;
}

export function ConsultationList({ configuration, onEdit }: Props) {
  // One queue for the list, since every switch moves the same version: the agent's.
  const { save, pending, refused, error } = useInstantSave(
    configuration,
    ({ admin }, { subjectType, routes }: Switch, { id, version }) =>
      admin.consultations.switchRoutes(id, {
        subjectType,
        routes: routes.get(subjectType) ?? [],
        expectedVersion: version,
      }),
  );
  const all = [...configuration.codeConsultations, ...configuration.dataConsultations];
  return (
    <ul className="area-list">
      {all.map((consultation, index) => {
        const { subjectType, effectiveRoutes } = consultation;
        return (
          <ConsultationItem
            key={index}
            configuration={configuration}
            consultation={consultation}
            routesOn={pending?.routes.get(subjectType) ?? effectiveRoutes}
            error={refused?.subjectType === subjectType ? error : null}
            onSwitch={(on) =>
              save({ subjectType, routes: new Map(pending?.routes).set(subjectType, on) })
            }
            onEdit={() => onEdit(subjectType)}
          />
        );
      })}
    </ul>
  );
}

interface ItemProps {
  configuration: AgentConsultations;
  consultation: AdminConsultation;
  routesOn: ConsultationRoute[];
  error: Error | null;
  onSwitch: (routesOn: ConsultationRoute[]) => void;
  onEdit: () => void;
}

function ConsultationItem({
  configuration,
  consultation,
  routesOn,
  error,
  onSwitch,
  onEdit,
}: ItemProps) {
  const { consultations: texts, agents, common } = useAdminTexts();
  const { id } = configuration;
  const { subjectType, routes, problems, selectedBy } = consultation;
  const isData = configuration.dataConsultations.includes(consultation);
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
          value={routesOn}
          onChange={onSwitch}
        />
      )}
      <Failure error={error} />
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
