import type { ReactNode } from "react";

/** An empty state: what is missing and what to do next. */
export function Blank({ text, children }: { text: ReactNode; children?: ReactNode }) {
  return (
    <div className="blank">
      <p>{text}</p>
      {children}
    </div>
  );
}
