import type { Translation } from '../i18n/translation';
import type { InboxTexts } from './en';

const proposals = (count: number) => (count === 1 ? '1 voorstel' : `${count} voorstellen`);
const is = (count: number) => (count === 1 ? 'is' : 'zijn');

export const nl: Translation<InboxTexts> = {
  tabs: { pending: 'Te beslissen', 'execution-unknown': 'Uitkomst onbekend', decided: 'Beslist' },
  empty: {
    pending: {
      title: 'Niets te beslissen',
      text: 'Als een agent iets voorstelt dat jij mag goedkeuren, komt het hier te staan.',
    },
    'execution-unknown': {
      title: 'Niets af te handelen',
      text: 'Als onduidelijk is of een goedgekeurde actie is uitgevoerd, komt die hier te staan.',
    },
    decided: {
      title: 'Nog niets beslist',
      text: 'Wat je hebt beslist of gevraagd, of had mogen beslissen, komt daarna hier te staan.',
    },
  },
  verdicts: {
    approved: 'Goedgekeurd',
    rejected: 'Afgewezen',
    edited: 'Aangepast',
    left: 'Aan de goedkeurders overgelaten',
    expired: 'Verlopen',
    withdrawn: 'Ingetrokken',
    stale: 'Verouderd',
  },
  by: (verdict, people) => `${verdict} door ${people}`,
  list: 'Voorstellen',
  detail: 'Geopend voorstel',
  back: 'Alle voorstellen',
  keys: { move: 'Bladeren', select: 'Selecteren', send: 'Versturen' },
  proposal: {
    genericSummary: (agent) => `Voorgesteld door ${agent}.`,
    confidentialSummary: (agent) =>
      `Voorgesteld door ${agent}, met waarden die niet worden getoond.`,
    thread: 'Dossier openen',
    votes: (given, needed) => `${given} van ${needed} goedkeuringen`,
    reasonHint: 'De agent leest dit en kan iets beters voorstellen.',
    editHint: 'Eerder gegeven goedkeuringen tellen niet voor een aangepast voorstel.',
    next: 'Verder',
    halted: {
      'assistant-agent-stopped': 'Agent gestopt',
      'assistant-agent-disabled': 'Agent uit',
      'assistant-agent-not-found': 'Agent verdwenen',
    },
    agentGone: 'De agent die dit voorstelde, bestaat niet meer.',
    onlyReject: 'Je kunt dit alleen afwijzen, en het verloopt zoals altijd.',
    overtaken: {
      approved: 'Iemand heeft dit voorstel al goedgekeurd.',
      rejected: 'Iemand heeft dit voorstel al afgewezen.',
      superseded: 'Iemand heeft dit voorstel aangepast, en die versie vervangt het.',
      expired: 'Dit voorstel is verlopen voordat erover was beslist.',
      withdrawn: 'Dit voorstel is ingetrokken.',
      stale: 'Er is iets veranderd nadat dit was voorgesteld, dus het wordt niet uitgevoerd.',
      resolved: 'Iemand heeft dit al afgehandeld.',
    },
  },
  origin: {
    askedBy: 'Gevraagd door',
    cause: 'Aanleiding',
    reason: 'Reden van de agent',
    causes: {
      message: 'Een bericht',
      event: 'Een gebeurtenis',
      webhook: 'Een webhook',
      schedule: 'Een planning',
      application: 'De applicatie',
      'hand-off': 'Een overdracht van een andere agent',
      consultation: 'Een vraag van een andere agent',
      mcp: 'Een MCP-client',
      undo: 'Een verzoek om iets ongedaan te maken',
    },
  },
  resolve: {
    explanation:
      'Dit is goedgekeurd, maar het is niet bekend of het is uitgevoerd. Kijk eerst in de applicatie.',
    note: 'Notitie (niet verplicht)',
    actions: { 'mark-resolved': 'Afhandelen', 're-execute': 'Opnieuw uitvoeren' },
    hints: {
      'mark-resolved': 'Er wordt niets meer uitgevoerd.',
      're-execute': 'Als het de eerste keer toch is gelukt, gebeurt het twee keer.',
    },
  },
  done: {
    'carried-out': (title) => `Goedgekeurd en uitgevoerd: ${title}`,
    edit: (title) => `Opgeslagen; iemand anders moet goedkeuren: ${title}`,
    vote: (title) => `Je goedkeuring is vastgelegd, en anderen moeten nog goedkeuren: ${title}`,
    reject: (title) => `Afgewezen: ${title}`,
    'mark-resolved': (title) => `Afgehandeld: ${title}`,
  },
  outcomes: {
    'under-way': (count) => `Wachten op de uitkomst van ${proposals(count)}…`,
    'carried-out': (count) => `${proposals(count)} ${is(count)} uitgevoerd.`,
    voted: (count) =>
      `Je goedkeuring van ${proposals(count)} is vastgelegd, en anderen moeten nog goedkeuren.`,
    'not-carried-out': (count) => `${proposals(count)} ${is(count)} niet uitgevoerd.`,
    unknown: (count) =>
      `Het is niet bekend of ${proposals(count)} ${is(count)} uitgevoerd. Kijk in de applicatie.`,
  },
  bulk: {
    select: (title) => `Selecteren: ${title}`,
    selectAll: 'Alles selecteren',
    selected: (count) => `${count} gekozen`,
    selectedOf: (count, total) => `${count} van ${total}`,
    limit: (count) => `Je kunt over hooguit ${count} tegelijk beslissen.`,
    notShown: (count) => `Nog ${count} ${is(count)} niet getoond en niet gekozen.`,
    title: {
      approve: (count) => `${proposals(count)} goedkeuren?`,
      reject: (count) => `${proposals(count)} afwijzen?`,
    },
    confirm: {
      approve: (count) => `${proposals(count)} goedkeuren`,
      reject: (count) => `${proposals(count)} afwijzen`,
    },
    rejected: (count) => `Je hebt ${proposals(count)} afgewezen.`,
    stale: (count) =>
      `${proposals(count)} ${is(count)} verouderd en ${count === 1 ? 'wordt' : 'worden'} niet uitgevoerd.`,
    lost: (count) =>
      `Over ${proposals(count)} uit je selectie valt hier niet meer te beslissen. Sluit dit, of selecteer opnieuw, om verder te gaan.`,
    refused: (count) => `Over ${proposals(count)} kon niet worden beslist.`,
    overtaken: (verdict) => `${verdict} voordat jouw beslissing aankwam.`,
    unsentEdit:
      'Je was dit aan het bewerken. Open het om je bewerking goed te keuren of te annuleren.',
  },
  feedback: {
    give: 'Feedback geven',
    title: () => 'Wat was er mis mee?',
    intro: 'De agent leert van je antwoord als die hier weer aan werkt.',
    revising: 'Dit is de feedback die je hebt gegeven. Opnieuw versturen vervangt die.',
    category: 'Soort probleem',
    choose: 'Kies er een.',
    text: 'Toelichting (niet verplicht)',
    send: 'Feedback versturen',
    skip: 'Overslaan',
    sent: 'Je feedback is opgeslagen.',
  },
};
