import { threads } from '../../../../libs/client/src/texts/english/threads';
import { areaTexts } from '../i18n/texts';

export const useThreadTexts = areaTexts('threads', threads);
