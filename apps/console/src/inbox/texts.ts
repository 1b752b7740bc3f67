import { inbox } from '../../../../libs/client/src/texts/english/inbox';
import { areaTexts } from '../i18n/texts';

export const useInboxTexts = areaTexts('inbox', inbox);

export type InboxTexts = ReturnType<typeof useInboxTexts>;
