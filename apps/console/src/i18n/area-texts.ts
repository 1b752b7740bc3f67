import { useTexts } from './texts';

/** Makes the hook for texts that load with their own part of the console, and not with the chat. */
export function areaTexts<AreaTexts>(en: AreaTexts, nl: AreaTexts): () => AreaTexts {
  return function useAreaTexts() {
    return useTexts().locale === 'nl' ? nl : en;
  };
}
