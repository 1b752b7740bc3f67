import { useQuery } from '@tanstack/react-query';
import { FileText } from 'lucide-react';
import { useEffect, useRef, type ReactNode } from 'react';
import { useInView } from '../../ui/use-in-view';
import { isImage, THUMBNAIL_SIDE, thumbnailOf } from './images';
import './files.css';

interface Props {
  id: string | number;
  name: string;
  mediaType: string;
  /** Asked of an image, once that is in sight. */
  read: () => Blob | Promise<Blob>;
  /** The line below the name. */
  children: ReactNode;
}

/** How a file looks, before and after it is sent. */
export function FileFace({ id, name, mediaType, read, children }: Props) {
  const frame = useRef<HTMLSpanElement>(null);
  const canvas = useRef<HTMLCanvasElement>(null);
  const { data: thumbnail } = useQuery({
    queryKey: ['thumbnail', id],
    queryFn: async () => thumbnailOf(await read()),
    enabled: useInView(frame) && isImage(mediaType),
    staleTime: Infinity,
  });
  useEffect(() => {
    if (thumbnail) canvas.current?.getContext('2d')?.drawImage(thumbnail, 0, 0);
  }, [thumbnail]);

  return (
    <>
      <span ref={frame} className="file-picture" aria-hidden>
        {thumbnail ? (
          <canvas ref={canvas} width={THUMBNAIL_SIDE} height={THUMBNAIL_SIDE} />
        ) : (
          <FileText />
        )}
      </span>
      <span className="file-text">
        <bdi>{plainName(name)}</bdi> {children}
      </span>
    </>
  );
}

/** A mark that turns the direction of writing could make a name seem to have another extension. */
export function plainName(name: string): string {
  return name.replace(/\p{Bidi_Control}/gu, '');
}

export function formatSize(bytes: number, locale: string): string {
  // A limit of 20 MB is 20 × 1024 × 1024 bytes.
  const power = bytes < 1024 ? 0 : bytes < 1024 ** 2 ? 1 : 2;
  const amount = (bytes / 1024 ** power).toLocaleString(locale, { maximumFractionDigits: 1 });
  return `${amount} ${['B', 'kB', 'MB'][power] ?? ''}`;
}
