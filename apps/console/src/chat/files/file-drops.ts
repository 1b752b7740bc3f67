// The root is the console's document or the widget's shadow root, so the host's page keeps its own drops.
import { useEffect, useState, type RefObject } from 'react';

const DRAG_EVENTS = ['dragenter', 'dragover', 'dragleave', 'drop'];

function onFileDrag(
  root: Node,
  handle: (event: Event, transfer: DataTransfer) => void,
  signal?: AbortSignal,
): void {
  const listener = (event: Event) => {
    const { dataTransfer } = event as DragEvent;
    const isForInput = (event.target as Partial<HTMLInputElement>).type === 'file';
    if (dataTransfer?.types.includes('Files') && !isForInput) handle(event, dataTransfer);
  };
  for (const type of DRAG_EVENTS) root.addEventListener(type, listener, { signal });
}

/** A browser opens a dropped file in the page's place. Call this before anything is rendered. */
export function refuseStrayDrops(root: Node): void {
  onFileDrag(root, (event, transfer) => {
    if (!event.defaultPrevented) transfer.dropEffect = 'none';
    event.preventDefault();
    event.stopPropagation();
  });
}

/** Takes the files that are dropped anywhere in the root of `element`. True while some are over it. */
export function useFileDrops(
  element: RefObject<Element | null>,
  onFiles: (files: File[]) => void,
): boolean {
  const [isOver, setOver] = useState(false);
  useEffect(() => {
    const leaving = new AbortController();
    const handle = ({ type }: Event, transfer: DataTransfer) => {
      transfer.dropEffect = 'copy';
      setOver(type === 'dragenter' || type === 'dragover');
      if (type === 'drop') onFiles([...transfer.files]);
    };
    if (element.current) onFileDrag(element.current.getRootNode(), handle, leaving.signal);
    return () => leaving.abort();
  }, [element, onFiles]);
  return isOver;
}

/** Word and Excel copy a picture along with their text. A file manager copies names along with its files. */
export function pastedFiles(clipboard: DataTransfer): File[] {
  const files = [...clipboard.files];
  const text = clipboard.getData('text/plain').trim();
  const isPictureOfText = ({ type, name }: File) =>
    type.startsWith('image/') && !text.includes(name) && !text.startsWith('file:');
  return text !== '' && files.every(isPictureOfText) ? [] : files;
}
