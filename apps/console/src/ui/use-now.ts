import { useEffect, useState } from 'react';

/** The time, fresh to within `precisionMs`. */
export function useNow(precisionMs: number): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    const timer = setInterval(() => setNow(Date.now()), precisionMs);
    return () => clearInterval(timer);
  }, [precisionMs]);
  return now;
}
