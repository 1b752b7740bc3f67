import { admin } from '../../../../libs/client/src/texts/english/admin';
import { areaTexts } from '../i18n/texts';

export const useAdminTexts = areaTexts('admin', admin);

export type AdminTexts = ReturnType<typeof useAdminTexts>;
