import { X } from 'lucide-react';
import { useId, type ReactNode } from 'react';
import { useTexts } from '../i18n/texts';
import { IconButton } from './icon-button';
import { Modal } from './modal';

export function Dialog(props: { title: string; onClose: () => void; children: ReactNode }) {
  const texts = useTexts();
  const titleId = useId();
  return (
    <Modal className="dialog" aria-labelledby={titleId} onClose={props.onClose}>
      <div className="dialog-head">
        <h2 id={titleId}>{props.title}</h2>
        <IconButton icon={X} label={texts.common.close} onClick={props.onClose} />
      </div>
      {props.children}
    </Modal>
  );
}
