import type { ErrorSentences } from './errors';

export const nlErrors: ErrorSentences = {
  'assistant-unreachable': 'De assistent is niet bereikbaar. Controleer je verbinding.',
  'assistant-unexpected-response': 'De server gaf een onverwacht antwoord. Probeer het zo opnieuw.',
  'assistant-stream-interrupted': 'De verbinding viel weg voordat het antwoord af was.',

  'assistant-unauthenticated': 'Je bent niet ingelogd, of je sessie is verlopen.',
  'assistant-forbidden': 'Je account heeft geen toegang tot de assistent. Vraag het je beheerder.',
  'assistant-validation': 'Niet alle waarden zijn geaccepteerd.',
  'assistant-payload-too-large': 'Dat is te veel om in één keer te versturen. Maak het korter.',
  'assistant-route-not-found': 'De server biedt dit niet aan. Laad de pagina opnieuw.',
  'assistant-request-refused': 'De applicatie heeft dit verzoek geweigerd.',
  'assistant-storage-unavailable': 'De assistent kan niet bij de opslag. Probeer het zo opnieuw.',
  'assistant-internal-error': 'Er ging iets mis op de server. Probeer het zo opnieuw.',
  'assistant-agent-not-found': 'Deze agent is niet meer beschikbaar. Begin een nieuw gesprek.',
  'assistant-agent-forbidden': 'Je account heeft geen toegang tot deze agent.',
  'assistant-conversation-not-found': 'Dit gesprek bestaat niet, of het is verwijderd.',
  'assistant-conversation-busy': 'Dit gesprek is nog bezig met een eerder bericht.',
  'assistant-message-invalid': 'Schrijf eerst een bericht.',
  'assistant-message-too-long': 'Dit bericht is te lang. Maak het korter.',
  'assistant-message-duplicate': 'Dit bericht is al verstuurd.',
  'assistant-too-many-turns': 'Er lopen te veel antwoorden tegelijk. Wacht tot er een klaar is.',
  'assistant-approval-not-found': 'Dit voorstel bestaat niet meer.',
  'assistant-approval-expired':
    'Het voorstel is zonder besluit verlopen. Vraag het zo nodig opnieuw.',
  'assistant-approval-not-pending': 'Over dit voorstel is al besloten, of het is ingetrokken.',
  'assistant-proposal-hash-mismatch': 'Dit is niet het voorstel dat je zag. Bekijk het opnieuw.',
  'assistant-version-conflict': 'Iemand anders heeft dit intussen gewijzigd. Laad het opnieuw.',
  'assistant-agent-exists': 'Er bestaat al een agent met dit id.',
  'assistant-code-agent-not-deletable':
    'Deze agent hoort bij de applicatie en kan dus niet worden verwijderd.',
  'assistant-agent-disabled': 'Een beheerder heeft deze agent uitgeschakeld.',
  'assistant-agent-stopped': 'Een beheerder heeft deze agent stilgezet.',
  'assistant-question-not-found': 'Deze vraag bestaat niet meer.',
  'assistant-question-expired': 'De vraag is zonder antwoord verlopen. Vraag het zo nodig opnieuw.',
  'assistant-question-not-pending': 'Deze vraag is al beantwoord of ingetrokken.',
  'assistant-mcp-host-blocked': 'De server mag geen verbinding maken met dit adres.',
  'assistant-turn-unreachable':
    'Het antwoord is nu niet te volgen. Het verschijnt zodra het klaar is.',
  'assistant-shutting-down': 'De server wordt opnieuw gestart. Probeer het zo opnieuw.',

  'assistant-turn-timeout': 'Het antwoord duurde te lang en is gestopt.',
  'assistant-model-unavailable': 'Het taalmodel is op dit moment niet beschikbaar.',
  'assistant-model-refused': 'Het taalmodel wilde geen antwoord geven. Probeer andere woorden.',
  'assistant-budget-exhausted': 'Je tegoed voor vandaag is op.',
  'assistant-tool-call-limit-reached':
    'De assistent heeft het maximum aan stappen voor één antwoord bereikt.',
  'assistant-answer-too-long': 'Het antwoord werd te lang en is afgebroken.',

  'ai-tool-not-authorized': 'Deze actie is voor jou niet toegestaan.',
  'ai-tool-invalid-arguments': 'De assistent gaf waarden mee die deze actie niet accepteert.',
  'ai-tool-failed': 'Deze actie is mislukt.',
  'ai-tool-timeout': 'Deze actie duurde te lang.',
  'ai-tool-outcome-unknown':
    'Het is onzeker of dit is gebeurd. Controleer dat voor je het herhaalt.',
  'assistant-approval-rejected': 'Het voorstel is afgewezen en dus niet uitgevoerd.',
  'assistant-approval-stale': 'Deze actie is na het voorstel gewijzigd en dus niet uitgevoerd.',
  'assistant-actor-unavailable':
    'Je rechten waren niet te controleren, dus dit is niet uitgevoerd.',
  'assistant-turn-interrupted': 'Het antwoord eindigde voordat deze actie klaar was.',
};
