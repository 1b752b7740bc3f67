import { Workflow } from 'lucide-react';
import type { AgentSummary } from 'nest-assistant/client';
import { Link, useParams } from 'react-router';
import { useTexts } from '../i18n/texts';
import { subjectTypePath } from '../shell/paths';
import { useStatus } from '../shell/use-status';
import { AreaHeader } from '../ui/area-header';
import { LoadState } from '../ui/load-state';
import { Placeholder } from '../ui/placeholder';
import { useSubjectTypes } from './queries';
import { SubjectIdForm } from './subject-id-form';
import { SubjectSearch } from './subject-search';
import { useThreadTexts } from './texts';

const WHOLE_APPLICATION = 'nh-system';

export function FinderPage() {
  const texts = useTexts();
  const own = useThreadTexts().finder;
  const { subjectType } = useParams();
  const query = useSubjectTypes();
  const agents: AgentSummary[] = useStatus().data?.agents ?? [];
  // The server lists the types of the application's objects, and not the application itself.
  const application = agents.some(({ worksOn }) => worksOn?.includes(WHOLE_APPLICATION))
    ? [
        {
          id: WHOLE_APPLICATION,
          name: own.application,
          plural: own.application,
          link: null,
          canSearch: true,
        },
      ]
    : [];
  const types = query.data ? [...query.data, ...application] : [];
  const type = types.find(({ id }) => id === subjectType) ?? types[0];

  return (
    <>
      <AreaHeader
        title={texts.navigation.threads}
        tabs={
          types.length > 0 &&
          types.map(({ id, plural }) => (
            <Link
              key={id}
              to={subjectTypePath(id)}
              aria-current={id === type?.id ? 'page' : undefined}
            >
              {plural}
            </Link>
          ))
        }
      />
      <div className="area-scroll">
        <div className="area-column">
          <LoadState query={query} />
          {type && <p className="area-note">{own.intro}</p>}
          {type?.canSearch === true && <SubjectSearch key={type.id} type={type} />}
          {type?.canSearch === false && <SubjectIdForm key={type.id} type={type} />}
          {query.isSuccess && !type && (
            <Placeholder icon={Workflow} title={own.noTypesTitle} text={own.noTypesText} />
          )}
        </div>
      </div>
    </>
  );
}
