import type { ErrorSentences } from './errors';

export const nlErrors: ErrorSentences = {
  'assistant-unreachable': 'De assistent is niet bereikbaar. Controleer je verbinding.',
  'assistant-token-unavailable':
    'De applicatie kon niet bevestigen wie je bent. Log daar opnieuw in of probeer het opnieuw. Blijft dit gebeuren, meld het dan aan je beheerder.',
  'assistant-unexpected-response': 'De server gaf een onverwacht antwoord. Probeer het zo opnieuw.',
  'assistant-stream-interrupted': 'De verbinding viel weg voordat het antwoord af was.',

  'assistant-unauthenticated':
    'Je bent niet ingelogd, of je sessie is verlopen. Log in bij de applicatie en probeer het opnieuw.',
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
  'assistant-too-many-requests':
    'Je hebt te veel verzoeken gedaan. Probeer het over een minuut opnieuw.',
  'assistant-too-many-sockets': 'De assistent staat in te veel tabbladen open. Sluit er een paar.',
  'assistant-authentication-unavailable':
    'Je aanmelding kan nu niet worden gecontroleerd. Probeer het zo opnieuw.',
  'assistant-cross-site-request': 'Deze site mag de assistent niet gebruiken.',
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
  'assistant-message-not-found': 'Dit bericht bestaat niet meer.',
  'assistant-message-not-replaceable': 'Dit bericht kan niet meer worden bewerkt.',
  'assistant-nothing-to-retry': 'Dit antwoord kan niet opnieuw worden gegeven.',
  'assistant-action-not-found': 'De assistent wacht niet meer op deze pagina.',
  'assistant-action-not-pending': 'De assistent wacht niet meer op deze pagina.',
  'assistant-question-not-found': 'Deze vraag bestaat niet meer.',
  'assistant-question-expired': 'De vraag is zonder antwoord verlopen. Vraag het zo nodig opnieuw.',
  'assistant-question-not-pending': 'Deze vraag is al beantwoord of ingetrokken.',
  'assistant-subject-not-found': 'Dit item bestaat niet, of je hebt er geen toegang toe.',
  'assistant-subject-access-denied': 'Je rol bij dit item staat dat niet toe.',
  'assistant-subject-unavailable':
    'De applicatie kon dit item niet opzoeken. Probeer het zo opnieuw.',
  'assistant-agent-does-not-work-on': 'Deze agent werkt niet aan dit soort items.',
  'assistant-run-not-found': 'Deze taak bestaat niet meer.',
  'assistant-run-chain-too-deep': 'Te veel runs hebben elkaar gestart, dus deze is niet gestart.',
  'assistant-tenant-required': 'Dit werk noemt geen tenant, dus het is niet gestart.',
  'assistant-run-not-retryable':
    'Alleen een mislukte of geannuleerde taak kan opnieuw worden geprobeerd.',
  'assistant-trigger-not-found': 'Deze trigger bestaat niet.',
  'assistant-webhook-signature-invalid':
    'De handtekening van de webhook ontbreekt, klopt niet of is te oud.',
  'assistant-webhook-payload-invalid': 'De webhook bevatte niet wat de trigger verwacht.',
  'assistant-approval-policy-denied':
    'Je hoort niet bij degenen die over dit voorstel mogen besluiten.',
  'assistant-four-eyes-required': 'Jij hebt dit in gang gezet, dus iemand anders moet besluiten.',
  'assistant-approval-already-decided': 'Je hebt dit al goedgekeurd. Het wacht nu op anderen.',
  'assistant-approval-not-undoable':
    'Dit kan nu niet ongedaan worden gemaakt. Misschien is dat al gebeurd, of is wat het wijzigde er niet meer.',
  'assistant-approval-not-resolvable':
    'Alleen een voorstel met een onbekende uitkomst kan worden afgehandeld.',
  'assistant-proposal-already-open': 'Dezelfde wijziging is al voorgesteld en staat nog open.',
  'assistant-decide-in-conversation':
    'Besluit over dit voorstel in het gesprek waar het bij hoort.',
  'assistant-decide-in-inbox': 'Goedkeurders besluiten over dit voorstel in hun inbox.',
  'assistant-question-forbidden': 'Deze vraag is aan iemand anders gesteld.',
  'assistant-mcp-host-blocked': 'De server mag geen verbinding maken met dit adres.',
  'assistant-mcp-server-not-found': 'Deze MCP-server bestaat niet.',
  'assistant-mcp-server-exists': 'Er is al een MCP-server met dit id.',
  'assistant-mcp-tool-not-found': 'De server heeft deze tool niet.',
  'assistant-mcp-connection-not-found': 'Je bent niet verbonden met deze server.',
  'assistant-mcp-flow-not-found': 'Deze autorisatie is verlopen of al gebruikt. Begin opnieuw.',
  'assistant-mcp-unreachable': 'De MCP-server gaf geen bruikbaar antwoord.',
  'assistant-mcp-unauthorized': 'De MCP-server moet worden geautoriseerd.',
  'assistant-consult-asker-decides': 'Wie de agent raadpleegde, beslist hierover in de eigen chat.',
  'assistant-consultations-not-allowed':
    'De applicatie staat niet toe dat deze agent raadpleegbaar wordt.',
  'assistant-consultation-in-code':
    'De code bepaalt deze raadpleging, dus die is hier niet te wijzigen.',
  'assistant-consultation-not-found': 'De agent heeft deze raadpleging niet.',
  'assistant-feedback-not-accepted': 'Feedback is voor voorstellen die niet doorgingen.',
  'assistant-replay-not-found': 'Deze herhaling bestaat niet.',
  'assistant-consult-agent-unavailable': 'Die agent kan nu niet antwoorden.',
  'assistant-consult-subject-unavailable':
    'Dat onderwerp bestaat niet, of je hebt er geen toegang toe.',
  'assistant-consult-depth-exceeded': 'Er kan geen volgende agent bij worden gehaald.',
  'assistant-consult-budget-exhausted': 'De raadplegingen van vandaag zijn op.',
  'assistant-consult-proposal-refused':
    'Deze wijziging kan niet in een raadpleging worden voorgesteld.',
  'assistant-consult-proposal-left': 'Je hebt dit aan de goedkeurders overgelaten.',
  'assistant-turn-unreachable':
    'Het antwoord is nu niet te volgen. Het verschijnt zodra het klaar is.',
  'assistant-shutting-down': 'De server wordt opnieuw gestart. Probeer het zo opnieuw.',

  'assistant-file-not-found': 'Dit bestand is er niet meer.',
  'assistant-file-too-large': 'Dit bestand is te groot.',
  'assistant-file-type-unknown':
    'Dit soort bestand is niet te lezen. Stuur een afbeelding, PDF, DOCX, XLSX, CSV of tekst.',
  'assistant-file-locked': 'Dit bestand heeft een wachtwoord. Stuur een kopie zonder wachtwoord.',
  'assistant-file-without-text':
    'Dit bestand bevat geen tekst. Is het een scan, stuur de pagina’s dan als afbeelding.',
  'assistant-file-format-outdated':
    'Dit is een oud Office-bestand. Sla het op als DOCX, XLSX of PDF.',
  'assistant-file-empty': 'Dit bestand is leeg.',
  'assistant-file-damaged': 'Dit bestand is beschadigd.',
  'assistant-file-too-complex': 'Dit bestand bevat meer dan te lezen is. Stuur er een deel van.',
  'assistant-file-reader-missing':
    'De applicatie is niet ingericht om dit soort bestand te lezen. Meld dit aan een beheerder.',
  'assistant-too-many-files':
    'Je hebt te veel onverzonden bestanden. Verstuur of verwijder er een paar.',
  'assistant-images-not-supported': 'Het taalmodel van deze agent kan geen afbeeldingen lezen.',
  'assistant-model-refused-image':
    'Het taalmodel accepteerde een afbeelding niet. Probeer een kleinere, of een PNG of JPEG.',
  'assistant-collection-not-found': 'Deze collectie bestaat niet.',
  'assistant-document-not-found': 'Dit document bestaat niet.',
  'assistant-memory-not-found': 'Deze herinnering is al verwijderd.',
  'assistant-memory-full': 'Het geheugen is vol. Verwijder iets om ruimte te maken.',

  'assistant-server-lost': 'De server is midden in dit antwoord gestopt.',
  'assistant-page-unanswered': 'De pagina heeft de assistent niet op tijd geantwoord.',
  'assistant-turn-timeout': 'Het antwoord duurde te lang en is gestopt.',
  'assistant-model-unavailable': 'Het taalmodel is op dit moment niet beschikbaar.',
  'assistant-model-refused': 'Het taalmodel wilde geen antwoord geven. Probeer andere woorden.',
  'assistant-model-quota':
    'Het tegoed of quotum van het taalmodel is op. Meld dit aan een beheerder.',
  'assistant-model-misconfigured':
    'Het taalmodel is niet goed ingesteld. Meld dit aan een beheerder.',
  'assistant-context-too-long':
    'Dit is meer dan het taalmodel in één keer kan lezen. Stuur minder tekst of vraag minder gegevens op.',
  'assistant-answer-not-begun':
    'Het model bereikte zijn lengtelimiet voordat het een antwoord schreef.',
  'assistant-answer-cut-off':
    'Dit antwoord is afgebroken bij de maximale lengte van het model. Vraag om de rest.',
  'assistant-budget-exhausted': 'Het tegoed voor vandaag is op.',
  'assistant-tool-call-limit-reached':
    'De assistent heeft het maximum aan stappen voor één antwoord bereikt.',
  'assistant-answer-too-long': 'Het antwoord werd te lang en is afgebroken.',
  'assistant-run-superseded': 'Een nieuwere taak heeft deze vervangen.',

  'ai-tool-not-authorized': 'Deze actie is voor jou niet toegestaan.',
  'ai-tool-invalid-arguments': 'De assistent gaf waarden mee die deze actie niet accepteert.',
  'ai-tool-failed': 'Deze actie is mislukt.',
  'ai-tool-timeout': 'Deze actie duurde te lang.',
  'ai-tool-outcome-unknown':
    'Het is onzeker of dit is gebeurd. Controleer dat voor je het herhaalt.',
  'assistant-approval-rejected': 'Het voorstel is afgewezen en dus niet uitgevoerd.',
  'assistant-approval-stale': 'Er is na het voorstel iets gewijzigd, dus het is niet uitgevoerd.',
  'assistant-proposal-vetoed': 'De applicatie stond niet toe dat dit werd uitgevoerd.',
  'assistant-actor-unavailable':
    'Je rechten waren niet te controleren, dus dit is niet uitgevoerd.',
  'assistant-turn-interrupted': 'Het antwoord eindigde voordat deze actie klaar was.',
};
