import { useTexts } from '../i18n/texts';

export default function ConnectionsPage() {
  return <h1>{useTexts().navigation.connections}</h1>;
}
