import type { ReactNode } from "react";

/** Labelled values in a row. Those without a value are left out. */
export function Facts({ items }: { items: [label: string, value: ReactNode][] }) {
  return (
    <dl className="facts">
      {items.map(
        ([label, value], i) =>
          (Boolean(value) || value === 0) && (
            <div key={i}>
              <dt>{label}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}
