import { Workflow } from 'lucide-react';
import { Link, useParams } from 'react-router';
import { useTexts } from '../i18n/texts';
import { subjectTypePath } from '../shell/paths';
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
  const types = (query.data ?? []).toSorted(
    (a, b) => Number(a.id === WHOLE_APPLICATION) - Number(b.id === WHOLE_APPLICATION),
  );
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
