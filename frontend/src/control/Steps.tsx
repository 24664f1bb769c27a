import type { Schema } from "../api/client";
import { useWords } from "../i18n/words";
import { Panel } from "../ui/Page";
import { useControlTexts } from "./texts";

const shown = 200;

/** The steps of a dry run in their order, under a count of each kind. Those in another run name it. */
export function Steps({ run, steps }: { run: number; steps: Schema<"Step">[] }) {
  const t = useControlTexts();
  const w = useWords();
  const counts = new Map<Schema<"StepAction">, number>();
  for (const { action } of steps) counts.set(action, (counts.get(action) ?? 0) + 1);
  const summary = [...counts].map(([action, count]) => (
    <span key={action} className="count">
      {t(`step.${action}`)} {count}
    </span>
  ));
  return (
    <Panel title={t("preview")} extra={summary}>
      {steps.length === 0 ? (
        <p className="steps muted">{t("noSteps")}</p>
      ) : (
        <ol className="steps" tabIndex={0}>
          {steps.slice(0, shown).map((step, i) => (
            <li key={i}>
              <span className="muted">{t(`step.${step.action}`)}</span> {step.task}
              {step.run !== run && (
                <span className="muted">
                  {" "}
                  · {step.command} · {step.data_date} · {w("runNumber", { id: step.run })}
                </span>
              )}
            </li>
          ))}
          {steps.length > shown && <li className="muted">{t("moreSteps", { count: steps.length - shown })}</li>}
        </ol>
      )}
    </Panel>
  );
}
