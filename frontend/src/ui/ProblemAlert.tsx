import { Alert, Button } from "antd";
import { Link } from "react-router";
import { ApiError, type Schema, unreachable } from "../api/client";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";

/** Gives a function that puts a failed call into one sentence in the user's language. */
export function useSayError() {
  const w = useWords();
  const say = useSay();
  return (error: Error) => {
    if (!(error instanceof ApiError)) return error.message;
    return error.problem.code === unreachable ? w("unreachable") : say(error.said);
  };
}

/** Faults or notes, each with its place. */
export function FaultList({ faults }: { faults: Schema<"Fault">[] }) {
  const w = useWords();
  const say = useSay();
  const items = faults.map((fault, i) => {
    const place = [fault.file, fault.line && w("line", { line: fault.line }), fault.field].filter(Boolean).join(", ");
    return (
      <li key={i}>
        {place && <code>{place}</code>} {say(fault)}
      </li>
    );
  });
  return <ul className="faults">{items}</ul>;
}

/** Shows why a call failed, with each fault and the run that is in the way. Shows nothing without an error. */
export function ProblemAlert({ error, onRetry }: { error: Error | null | undefined; onRetry?: () => void }) {
  const w = useWords();
  const sayError = useSayError();
  if (!error) return null;
  const problem = error instanceof ApiError ? error.problem : undefined;
  return (
    <Alert
      type="error"
      showIcon
      title={
        <>
          {sayError(error)}{" "}
          {problem?.run && <Link to={`/runs/${problem.run}`}>{w("runNumber", { id: problem.run })}</Link>}
          {problem?.errors && <FaultList faults={problem.errors} />}
        </>
      }
      action={
        onRetry && (
          <Button size="small" onClick={onRetry}>
            {w("retry")}
          </Button>
        )
      }
    />
  );
}
