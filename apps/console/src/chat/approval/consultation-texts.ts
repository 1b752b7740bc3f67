import { useTexts } from '../../i18n/texts';

const en = {
  leaveHint: 'The approvers then decide instead of you.',
  leftHint: 'It went to the approvers’ inbox.',
};

const nl: typeof en = {
  leaveHint: 'De goedkeurders beslissen dan in jouw plaats.',
  leftHint: 'Het is naar de inbox van de goedkeurders gegaan.',
};

export function useConsultationTexts(): typeof en {
  return useTexts().locale === 'nl' ? nl : en;
}
