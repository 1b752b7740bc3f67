import { Check, Copy } from 'lucide-react';
import { useState } from 'react';
import { useTexts } from '../i18n/texts';
import { IconButton } from './icon-button';

export function CopyButton({ label, getText }: { label: string; getText: () => string }) {
  const texts = useTexts();
  const [isCopied, setCopied] = useState(false);
  // Browsers keep the clipboard from pages served over plain HTTP.
  if (!isSecureContext) return null;

  const reset = () => setCopied(false);
  const copy = () => navigator.clipboard.writeText(getText()).then(() => setCopied(true), reset);
  return (
    <IconButton
      className="small"
      icon={isCopied ? Check : Copy}
      label={isCopied ? texts.common.copied : label}
      onClick={() => void copy()}
      onBlur={reset}
      onPointerLeave={reset}
    />
  );
}
