import { useTexts } from './texts';
import { over, type Translation } from './translation';

/** Makes the hook for texts that load with their own part of the console, and not with the chat. */
export function areaTexts<AreaTexts extends object>(
  en: AreaTexts,
  dutch: Translation<AreaTexts>,
): () => AreaTexts {
  const nl = over(en, dutch);
  return function useAreaTexts() {
    return useTexts().locale === 'nl' ? nl : en;
  };
}
