import type { Translation } from '../i18n/translation';
import type { ConnectionTexts } from './en';

export const nl: Translation<ConnectionTexts> = {
  intro: 'Koppel je eigen account bij deze diensten, zodat de assistent ze voor je kan gebruiken.',
  emptyTitle: 'Niets te koppelen',
  emptyText: 'Geen enkele dienst vraagt hier om een eigen account.',
  status: {
    'not-connected': 'Niet gekoppeld',
    connected: 'Gekoppeld',
    'needs-authorization': 'Opnieuw koppelen nodig',
  },
  connect: 'Koppelen',
  reconnect: 'Opnieuw koppelen',
  disconnect: 'Ontkoppelen',
  disconnectTitle: (name) => `${name} ontkoppelen?`,
  disconnectText: 'De assistent en de agents kunnen je account daar dan niet meer gebruiken.',
  scope: (scope) => `Toegang: ${scope}`,
  missingScope: (scope) =>
    `De dienst vraagt meer toegang (${scope}). Koppel opnieuw om die te geven.`,
  background: 'Gebruik op de achtergrond toestaan',
  backgroundHint: 'Agents die voor je werken mogen dit account gebruiken als je er niet bent.',
  completing: 'De koppeling wordt afgerond…',
  completed: (name) => `${name} is gekoppeld.`,
  denied: 'Er is geen toegang gegeven, dus er is niets gekoppeld.',
  failed: 'De dienst heeft de koppeling niet afgerond. Probeer het opnieuw.',
};
