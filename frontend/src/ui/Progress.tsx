import { useWords } from "../i18n/words";
import { type State, states, tone } from "./State";

export type Counts = Partial<Record<State, number>>;

const behindUs: State[] = ["succeeded", "skipped", "bypassed"];
const barOrder = [...behindUs, ...states.filter((state) => !behindUs.includes(state) && state !== "waiting")];

/** The states that occur, the most pressing first. */
export function present(counts: Counts): State[] {
  return states.filter((state) => counts[state]);
}

/** A bar of tasks by state, with how many are done. */
export function Progress({ counts, total }: { counts: Counts; total: number }) {
  const w = useWords();
  const done = behindUs.reduce((sum, state) => sum + (counts[state] ?? 0), 0);
  const summary = present(counts)
    .map((state) => `${w(`state.${state}`)} ${counts[state]}`)
    .join(" · ");
  return (
    <span className="progress" title={summary}>
      <span className="progress-bar" role="img" aria-label={summary}>
        {barOrder.map(
          (state) =>
            Boolean(counts[state]) && (
              <span key={state} className={tone(state)} style={{ width: `${(100 * (counts[state] ?? 0)) / total}%` }} />
            ),
        )}
      </span>
      <span className="figure small muted">
        {done}/{total}
      </span>
    </span>
  );
}
