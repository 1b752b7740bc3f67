import { useCallback, useLayoutEffect, useRef, useState } from 'react';

const NEAR_END_PX = 48;
/** Leaves the end of the message before in sight. */
const ABOVE_MESSAGE_PX = 64;

/**
 * Follows the end of a growing transcript until the reader scrolls up, and holds their place when
 * earlier messages are put in front of `firstSequence`.
 */
export function useTranscriptScroll(firstSequence: number | undefined) {
  const viewportRef = useRef<HTMLDivElement>(null);
  const contentRef = useRef<HTMLDivElement>(null);
  const place = useRef({ isFollowing: true, top: 0, height: 0 });
  /** Stays in its place while what is above it is still being drawn, until the reader scrolls. */
  const held = useRef<{ message: HTMLElement; word?: Range }>(undefined);
  const [isAtEnd, setAtEnd] = useState(true);

  /** To its start, or further if `word` would then be below the middle of the screen. */
  const scrollToMessage = useCallback((message: HTMLElement, word?: Range) => {
    const viewport = viewportRef.current;
    if (!viewport) return;
    held.current = { message, word };
    const depth = word ? word.getBoundingClientRect().top - message.getBoundingClientRect().top : 0;
    viewport.scrollTop =
      message.offsetTop + Math.max(-ABOVE_MESSAGE_PX, depth - viewport.clientHeight / 2);
    place.current = { isFollowing: false, top: viewport.scrollTop, height: viewport.scrollHeight };
  }, []);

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
      if (isFollowing || scrollTop !== place.current.top) held.current = undefined;
      place.current = { isFollowing, top: scrollTop, height: scrollHeight };
      setAtEnd(isFollowing);
    };
    const observer = new ResizeObserver(() => {
      if (place.current.isFollowing) viewport.scrollTop = viewport.scrollHeight;
      else if (held.current?.message.isConnected)
        scrollToMessage(held.current.message, held.current.word);
      noticeScroll();
    });
    observer.observe(viewport);
    observer.observe(contentRef.current);
    viewport.addEventListener('scroll', noticeScroll, { passive: true });
    return () => {
      observer.disconnect();
      viewport.removeEventListener('scroll', noticeScroll);
    };
  }, [scrollToMessage]);

  useLayoutEffect(() => {
    const viewport = viewportRef.current;
    const { top, height } = place.current;
    if (!viewport) return;
    viewport.scrollTop = top + viewport.scrollHeight - height;
    // The next page may come before the browser has reported this scroll.
    place.current = { ...place.current, top: viewport.scrollTop, height: viewport.scrollHeight };
  }, [firstSequence]);

  /** For when the reader makes the transcript grow, by unfolding something that they want to read. */
  const stopFollowing = useCallback(() => {
    place.current.isFollowing = false;
    held.current = undefined;
  }, []);

  const scrollToEnd = useCallback(() => {
    place.current.isFollowing = true;
    viewportRef.current?.scrollTo({ top: viewportRef.current.scrollHeight });
  }, []);

  return { viewportRef, contentRef, isAtEnd, stopFollowing, scrollToEnd, scrollToMessage };
}
