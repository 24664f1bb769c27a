import dayjs from "dayjs";
import { useEffect, useState } from "react";
import { formatDuration, formatTime } from "./format";

export function Time({ at }: { at: string | undefined }) {
  if (!at) return <span className="muted">–</span>;
  return (
    <time dateTime={at} title={dayjs(at).format("YYYY-MM-DD HH:mm:ss.SSS Z")}>
      {formatTime(at)}
    </time>
  );
}

/** The present, renewed each second while `ticking`. */
export function useNow(ticking: boolean): number {
  const [now, setNow] = useState(Date.now);
  useEffect(() => {
    if (!ticking) return;
    const timer = setInterval(() => setNow(Date.now()), 1000);
    return () => clearInterval(timer);
  }, [ticking]);
  return now;
}

/** How long something took, or has taken so far. */
export function Elapsed({ of }: { of: { started_at?: string; ended_at?: string } }) {
  const now = useNow(Boolean(of.started_at && !of.ended_at));
  if (!of.started_at) return <span className="muted">–</span>;
  const end = of.ended_at ? Date.parse(of.ended_at) : now;
  return <span className="figure">{formatDuration(end - Date.parse(of.started_at))}</span>;
}
