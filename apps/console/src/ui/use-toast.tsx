import { CircleCheck } from 'lucide-react';
import { useEffect, useState, type ReactNode } from 'react';
import './toast.css';

const VISIBLE_MS = 6_000;

/** A passing confirmation. Render the element always, so that screen readers notice its text. */
export function useToast(): [element: ReactNode, show: (text: string) => void] {
  // An object, so that the same words twice in a row start the clock again.
  const [toast, setToast] = useState<{ text: string }>();
  useEffect(() => {
    if (!toast) return;
    const timer = setTimeout(() => setToast(undefined), VISIBLE_MS);
    return () => clearTimeout(timer);
  }, [toast]);

  const element = (
    <div className="confirmation" role="status">
      {toast && (
        <p>
          <CircleCheck />
          {toast.text}
        </p>
      )}
    </div>
  );
  return [element, (text) => setToast({ text })];
}
