import { useCallback, useLayoutEffect, useRef, useState } from 'react';

const NEAR_END_PX = 48;

/**
 * Follows the end of a growing transcript until the reader scrolls up, and holds their place when
 * earlier messages are put in front of `firstSequence`.
 */
export function useTranscriptScroll(firstSequence: number | undefined) {
  const viewportRef = useRef<HTMLDivElement>(null);
  const contentRef = useRef<HTMLDivElement>(null);
  const place = useRef({ isFollowing: true, top: 0, height: 0 });
  const [isAtEnd, setAtEnd] = useState(true);

  useLayoutEffect(() => {
    const viewport = viewportRef.current;
    if (!viewport || !contentRef.current) return;

    const noticeScroll = () => {
      const { scrollTop, scrollHeight, clientHeight } = viewport;
      const distance = scrollHeight - scrollTop - clientHeight;
      // Growth alone also moves the end away, so only going up counts as leaving it.
      const wentUp = scrollTop < place.current.top && distance > 1;
      const cameBack = scrollTop > place.current.top && distance < NEAR_END_PX;
      const isFollowing = !wentUp && (place.current.isFollowing || cameBack || distance <= 1);
      place.current = { isFollowing, top: scrollTop, height: scrollHeight };
      setAtEnd(isFollowing);
    };
    const observer = new ResizeObserver(() => {
      if (place.current.isFollowing) viewport.scrollTop = viewport.scrollHeight;
      noticeScroll();
    });
    observer.observe(viewport);
    observer.observe(contentRef.current);
    viewport.addEventListener('scroll', noticeScroll, { passive: true });
    return () => {
      observer.disconnect();
      viewport.removeEventListener('scroll', noticeScroll);
    };
  }, []);

  useLayoutEffect(() => {
    const viewport = viewportRef.current;
    const { top, height } = place.current;
    viewport?.scrollTo({ top: top + viewport.scrollHeight - height });
  }, [firstSequence]);

  /** For when the reader makes the transcript grow, by unfolding something that they want to read. */
  const stopFollowing = useCallback(() => {
    place.current.isFollowing = false;
  }, []);

  const scrollToEnd = useCallback(() => {
    place.current.isFollowing = true;
    viewportRef.current?.scrollTo({ top: viewportRef.current.scrollHeight });
  }, []);

  return { viewportRef, contentRef, isAtEnd, stopFollowing, scrollToEnd };
}
