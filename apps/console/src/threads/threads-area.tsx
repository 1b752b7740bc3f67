import { useTexts } from '../i18n/texts';

export default function ThreadsArea() {
  return <h1>{useTexts().navigation.threads}</h1>;
}
