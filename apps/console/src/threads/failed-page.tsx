import { SearchX } from 'lucide-react';
import { Link } from 'react-router';
import { useTexts } from '../i18n/texts';
import { EmptyState } from '../ui/empty-state';
import { codeOf, describeCode, WayOn } from '../ui/error-notice';
import { useThreadTexts } from './texts';

export function FailedPage({ error, onRetry }: { error: unknown; onRetry: () => void }) {
  const texts = useTexts();
  return (
    <EmptyState
      icon={SearchX}
      title={useThreadTexts().subject.failedTitle}
      text={describeCode(texts, codeOf(error))}
    >
      <WayOn error={error} onRetry={onRetry} />
      <Link className="button" to="/threads">
        {texts.navigation.threads}
      </Link>
    </EmptyState>
  );
}
