import { useTexts } from '../i18n/texts';

export default function AdminArea() {
  return <h1>{useTexts().navigation.admin}</h1>;
}
