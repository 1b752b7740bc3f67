import { Link, useSearchParams } from 'react-router';
import { useTexts } from '../i18n/texts';
import { AreaHeader } from '../ui/area-header';
import { InboxView } from './inbox-view';
import { useInboxTexts } from './texts';
import { useCountOf, type InboxKind } from './use-inbox-count';
import './inbox.css';

export default function InboxPage() {
  const texts = useTexts();
  const [search] = useSearchParams();
  const kind = search.get('show') === 'unknown' ? 'execution-unknown' : 'pending';
  return (
    <>
      <AreaHeader
        title={texts.navigation.inbox}
        tabs={
          <>
            <Tab to="/inbox" kind="pending" openKind={kind} />
            <Tab to="/inbox?show=unknown" kind="execution-unknown" openKind={kind} />
          </>
        }
      />
      <InboxView key={kind} kind={kind} />
    </>
  );
}

function Tab({ to, kind, openKind }: { to: string; kind: InboxKind; openKind: InboxKind }) {
  const texts = useInboxTexts();
  const count = useCountOf(kind);
  return (
    <Link to={to} aria-current={kind === openKind ? 'page' : undefined}>
      {texts.tabs[kind]}
      {count > 0 && (
        <span className="badge" data-tone={kind === 'pending' ? undefined : 'danger'}>
          {count}
        </span>
      )}
    </Link>
  );
}
