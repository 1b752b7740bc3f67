import type { ThreadTexts } from './en';

const counted = (count: number, one: string, many: string) =>
  `${count.toLocaleString('nl')} ${count === 1 ? one : many}`;

export const nl: ThreadTexts = {
  finder: {
    intro:
      'Een agent houdt een dossier bij van alles waaraan die werkt. Zoek iets op om dat werk te volgen of te starten.',
    search: 'Zoeken op naam',
    noTypesTitle: 'Geen agent werkt op de achtergrond',
    noTypesText: 'Hier komen dossiers te staan zodra een agent aan iets in de applicatie werkt.',
    noneTitle: 'Niets te tonen',
    noneText: 'Zoek op naam. Je vindt alleen waar je een rol bij hebt.',
    noMatchTitle: 'Niets gevonden',
    noMatchText: (search) => `Niets waar je een rol bij hebt heet ‘${search}’.`,
    narrow: 'Alleen de eerste resultaten staan hier. Zoek op naam om andere te vinden.',
    id: 'ID',
    idHint: 'Hier kun je niet op naam zoeken. Vul het ID in dat de applicatie gebruikt.',
    open: 'Openen',
    toDecide: (count) => `${count} te beslissen`,
  },
  subject: {
    failedTitle: 'Dit is niet geopend',
    inApplication: 'Openen in de applicatie',
    roles: {
      reader: 'Je kunt het werk hier volgen.',
      participant: 'Je kunt het werk hier volgen en agents starten.',
      approver: 'Je kunt het werk hier volgen, agents starten en over hun voorstellen beslissen.',
    },
    noAgentsTitle: 'Hier werkt geen agent aan',
    noAgentsText: 'Een beheerder kan er een aan het werk zetten.',
    notStarted: 'Nog niet gestart',
    idle: 'Niet bezig',
    openThread: 'Dossier openen',
    openProposals: (count) => counted(count, 'open voorstel', 'open voorstellen'),
  },
  start: {
    button: 'Starten',
    title: (agent) => `${agent} starten`,
    message: 'Bericht (niet verplicht)',
    hint: 'Zeg waar de agent naar moet kijken. Iedereen die het dossier volgt kan dit lezen.',
    queued: 'De agent is bezig en pakt dit daarna op.',
  },
  tabs: {
    conversation: 'Berichten',
    runs: 'Taken',
    proposals: 'Voorstellen',
    memory: 'Geheugen',
    consultations: 'Raadplegingen',
  },
  conversation: {
    noThreadTitle: 'Hier is nog niet gewerkt',
    noThreadText: 'Het dossier begint bij de eerste taak van de agent.',
    trigger: 'Automatische start',
    shared: 'Iedereen die dit dossier volgt kan lezen wat je schrijft.',
    busy: 'De agent is bezig. Een bericht wacht op de volgende taak.',
    readOnly: 'Je kunt dit dossier volgen, maar er niet in schrijven.',
  },
  runs: {
    emptyTitle: 'Nog geen taken',
    emptyText: 'Elke keer dat de agent zelfstandig werkt, zie je dat hier.',
    byPerson: 'Gestart door een persoon',
    byTrigger: (trigger) => `Gestart door ${trigger}`,
    status: {
      queued: 'In de wachtrij',
      running: 'Bezig',
      'waiting-for-approval': 'Wacht op goedkeuring',
      'waiting-for-answer': 'Wacht op antwoord',
      completed: 'Afgerond',
      failed: 'Mislukt',
      cancelled: 'Geannuleerd',
    },
    failures: {
      transient: 'Een tijdelijke storing heeft deze taak beëindigd.',
      budget: 'Het tegoed van de agent is op.',
      policy: 'Een regel liet deze taak niet doorgaan.',
      stale: 'Er is iets veranderd terwijl deze taak liep.',
      internal: 'Er ging iets mis op de server.',
    },
    cancel: 'Taak annuleren',
    retried: 'De taak wordt opnieuw geprobeerd.',
    alreadyRetried: 'Deze taak is al opnieuw geprobeerd.',
    retry: { resume: 'Hervatten', restart: 'Opnieuw beginnen' },
  },
  usage: {
    proposals: (count) => counted(count, 'voorstel', 'voorstellen'),
    toolCalls: (count) => counted(count, 'actie', 'acties'),
    tokens: (count) => counted(count, 'token', 'tokens'),
  },
  proposals: {
    emptyTitle: 'Nog geen voorstellen',
    emptyText: 'De agent stelt elke wijziging hier eerst voor.',
  },
  memory: {
    emptyTitle: 'Nog niets onthouden',
    emptyText: 'De agent kan hier notities bewaren, en leest die aan het begin van elke taak.',
    title: 'Notities die de agent tussen taken bewaart',
  },
  consultations: {
    emptyTitle: 'Nog geen raadplegingen',
    emptyText: 'Als een andere agent deze om advies vraagt, zie je dat hier.',
    intro: 'Vragen en antwoorden blijven bij wie de vraag stelde.',
    askedBy: (agent, person) => `${agent} vroeg dit namens ${person}`,
    outcomes: {
      running: 'Bezig',
      answered: 'Beantwoord',
      'budget-exhausted': 'Tegoed op',
      'timed-out': 'Duurde te lang',
      cancelled: 'Geannuleerd',
      failed: 'Mislukt',
    },
  },
};
