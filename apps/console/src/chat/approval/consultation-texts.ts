import { useTexts } from '../../i18n/texts';

const en = {
  leaveHint: 'The approvers then decide instead of you.',
  leftHint: 'Nothing has changed yet. It is in the approvers’ inbox.',
};

const nl: typeof en = {
  leaveHint: 'De goedkeurders beslissen dan in jouw plaats.',
  leftHint: 'Er is nog niets gewijzigd. Het staat in de inbox van de goedkeurders.',
};

export function useConsultationTexts(): typeof en {
  return useTexts().locale === 'nl' ? nl : en;
}
