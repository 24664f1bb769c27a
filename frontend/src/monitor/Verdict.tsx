import type { Schema } from "../api/client";
import { addDays, formatTime } from "../ui/format";
import { StateIcon, tone } from "../ui/State";
import { readiness } from "./readiness";
import { useT } from "./texts";

const look = { ready: "succeeded", blocked: "failed", pending: "waiting", nothing: "bypassed" } as const;

/** Answers in one sentence whether the date's data is ready. */
export function Verdict({ monitor }: { monitor: Schema<"Monitor"> }) {
  const t = useT();
  const { verdict, expected, ready, warnings, ended } = readiness(monitor);
  const day = monitor.data_date;
  const near = day === addDays(undefined, 0) ? "today" : day === addDays(undefined, -1) ? "yesterday" : "other";
  const details = [
    verdict === "nothing" ? t("verdict.choose") : t("verdict.count", { ready, count: expected }),
    verdict === "ready" && ended > 0 && t("verdict.ended", { time: formatTime(new Date(ended)) }),
    warnings > 0 && t("verdict.warnings", { count: warnings }),
  ];
  return (
    <div className={`verdict ${verdict === "pending" ? "tone-busy" : tone(look[verdict])}`}>
      <span aria-hidden>
        <StateIcon state={look[verdict]} />
      </span>
      <div>
        <h2 aria-live="polite">{t(`verdict.${verdict}`, { date: t(`date.${near}`, { date: day }) })}</h2>
        <div className="muted">{details.filter(Boolean).join(" ")}</div>
      </div>
    </div>
  );
}
