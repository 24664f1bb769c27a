import { memo, useEffectEvent, useLayoutEffect, useRef } from "react";
import { useWords } from "../i18n/words";
import { endOf, startOf } from "./logWindow";
import type { Shown } from "./useLog";

/** Within this many pixels of an edge of the window, the next piece is read. */
const margin = 600;
/** How much of what comes before a line is left in view after a jump to it. */
const context = 60;
const maxMarks = 500;

interface Props {
  shown: Shown;
  query: string;
  empty: string;
  onPosition: (offset: number) => void;
  onEdge: (side: "earlier" | "later") => void;
  onLeaveEnd: () => void;
  onReachEnd: () => void;
}

/** The text of a window. It keeps the reader's place while pieces come and go at either end. */
export function LogText({ shown, query, empty, onPosition, onEdge, onLeaveEnd, onReachEnd }: Props) {
  const w = useWords();
  const scroller = useRef<HTMLDivElement>(null);
  const place = useRef({ start: 0, into: 0, scrollTop: 0 });
  const { window } = shown;

  const piecesIn = (box: HTMLElement) => [...box.querySelectorAll("pre")];
  const belowIn = (box: HTMLElement) => box.scrollHeight - box.scrollTop - box.clientHeight;

  function notePlace(box: HTMLElement) {
    const top = piecesIn(box).findLast((piece) => piece.offsetTop <= box.scrollTop) ?? piecesIn(box)[0];
    const start = Number(top?.dataset.start);
    place.current = { start, into: box.scrollTop - (top?.offsetTop ?? 0), scrollTop: box.scrollTop };
    onPosition(start);
    if (box.scrollTop < margin && startOf(window) > 0) onEdge("earlier");
    else if (belowIn(box) < margin && endOf(window) < window.size) onEdge("later");
  }

  const restore = useEffectEvent(({ jump }: Shown) => {
    const box = scroller.current!;
    const { start, into } = typeof jump === "number" ? { start: jump, into: -context } : place.current;
    const piece = piecesIn(box).find((piece) => Number(piece.dataset.start) === start);
    // The reader may have scrolled since the last scroll event.
    const moved = typeof jump === "number" ? 0 : Math.min(0, box.scrollTop - place.current.scrollTop);
    if (jump === "end") box.scrollTop = box.scrollHeight;
    else if (piece) box.scrollTop = piece.offsetTop + into + (belowIn(box) < 1 ? 0 : moved);
    notePlace(box);
  });
  useLayoutEffect(() => restore(shown), [shown]);

  function scrolled(box: HTMLElement) {
    const step = box.scrollTop - place.current.scrollTop;
    if (step < 0 && belowIn(box) > 4) onLeaveEnd();
    if (step > 0 && belowIn(box) <= 4) onReachEnd();
    notePlace(box);
  }

  return (
    <div
      className="log"
      ref={scroller}
      role="log"
      aria-live="off"
      aria-label={w("log")}
      tabIndex={0}
      onScroll={(event) => scrolled(event.currentTarget)}
    >
      {window.size === 0 && <p className="muted">{empty}</p>}
      {window.pieces.map(({ start, text }) => (
        <pre key={start} data-start={start}>
          <Marked text={text} query={query} />
        </pre>
      ))}
    </div>
  );
}

/** Text with the places that hold the query marked, in either letter case. */
export const Marked = memo(function Marked({ text, query }: { text: string; query: string }) {
  if (!query) return text;
  const parts = text.split(new RegExp(`(${query.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&")})`, "i"));
  const marked = parts.slice(0, 2 * maxMarks).map((part, i) => (i % 2 ? <mark key={i}>{part}</mark> : part));
  return [...marked, parts.slice(2 * maxMarks).join("")];
});
