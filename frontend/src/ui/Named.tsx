import { Link } from "react-router";

/** Something's id, with its name beneath. */
export function Named({ id, name, to }: { id: string; name?: string; to?: string }) {
  return (
    <div className="named">
      {to ? <Link to={to}>{id}</Link> : <span>{id}</span>}
      {name && name !== id && <span className="muted small">{name}</span>}
    </div>
  );
}

/** The address of a run's screen, with a task's drawer open if one is given. */
export function runPath(run: number, task?: string) {
  return task ? `/runs/${run}?${new URLSearchParams({ task }).toString()}` : `/runs/${run}`;
}
