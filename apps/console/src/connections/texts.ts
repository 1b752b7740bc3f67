import { connections } from '../../../../libs/client/src/texts/english/connections';
import { areaTexts } from '../i18n/texts';

export const useConnectionTexts = areaTexts('connections', connections);
