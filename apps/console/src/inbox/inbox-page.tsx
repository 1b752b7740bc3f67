import { useTexts } from '../i18n/texts';

export default function InboxPage() {
  return <h1>{useTexts().navigation.inbox}</h1>;
}
