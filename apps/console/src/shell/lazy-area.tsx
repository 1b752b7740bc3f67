import { CloudOff, LoaderCircle } from 'lucide-react';
import { Suspense, type ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { EmptyState } from '../ui/empty-state';
import { ErrorBoundary } from '../ui/error-boundary';

/** Around a part of the console whose code is fetched when it is opened. Give each its own `key`. */
export function LazyArea({ children }: { children: ReactNode }) {
  const { shell, common } = useTexts();
  const failed = (
    <EmptyState icon={CloudOff} title={shell.areaFailedTitle} text={shell.areaFailedText}>
      {/* A browser remembers that an import failed, so only a reload tries it again. */}
      <button type="button" className="button primary" onClick={() => location.reload()}>
        {common.retry}
      </button>
    </EmptyState>
  );
  const loading = (
    <div className="starting" role="status" aria-label={common.loading}>
      <LoaderCircle className="spin" />
    </div>
  );
  return (
    <div className="lazy-area">
      <ErrorBoundary fallback={failed}>
        <Suspense fallback={loading}>{children}</Suspense>
      </ErrorBoundary>
    </div>
  );
}
