import { LeftOutlined, RightOutlined } from "@ant-design/icons";
import { Button } from "antd";
import type { Dayjs } from "dayjs";
import type { ReactNode } from "react";
import { useWords } from "../../i18n/words";
import { useT } from "../texts/screens";
import "./calendar.css";

/** A month's days in weeks that start on Monday. */
export function Month({ first, children }: { first: Dayjs; children: (day: Dayjs) => ReactNode }) {
  const t = useT();
  const days = Array.from({ length: first.daysInMonth() }, (_, i) => first.add(i, "day"));
  return (
    <div className="month">
      {t("weekdays")
        .split(" ")
        .map((name) => (
          <span key={name} className="muted small" aria-hidden>
            {name}
          </span>
        ))}
      {days.map((day, i) => (
        <div key={i} style={i === 0 ? { gridColumnStart: day.day() || 7 } : undefined}>
          {children(day)}
        </div>
      ))}
    </div>
  );
}

/** The month or year on show, between buttons that step through them. */
export function Stepper({
  title,
  atStart,
  onStep,
}: {
  title: string;
  atStart?: boolean;
  onStep: (by: number) => void;
}) {
  const w = useWords();
  return (
    <span className="row">
      <Button
        size="small"
        icon={<LeftOutlined />}
        aria-label={w("previous")}
        disabled={atStart}
        onClick={() => onStep(-1)}
      />
      <strong className="figure" aria-live="polite">
        {title}
      </strong>
      <Button size="small" icon={<RightOutlined />} aria-label={w("next")} onClick={() => onStep(1)} />
    </span>
  );
}
