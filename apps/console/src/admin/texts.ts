import { areaTexts } from '../i18n/area-texts';
import { en } from './en';
import { nl } from './nl';

export const useAdminTexts = areaTexts(en, nl);
