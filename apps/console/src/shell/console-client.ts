import { AssistantClient, type AssistantHub } from 'nest-assistant/client';

/** Lets the console listen in on the hub that the chat opens, so that a page needs one socket. */
export class ConsoleClient extends AssistantClient {
  onHubOpened?: (hub: AssistantHub) => void;

  override openHub(): AssistantHub {
    const hub = super.openHub();
    this.onHubOpened?.(hub);
    return hub;
  }
}
