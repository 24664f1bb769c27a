import { api, unwrap } from "../api/client";
import { Loading } from "../ui/Loading";
import { usePaged } from "../ui/paging";
import { ProblemAlert } from "../ui/ProblemAlert";
import { Marked } from "./LogText";
import { useT } from "./texts";
import type { LogId } from "./useLog";

interface Props {
  id: LogId;
  query: string;
  onChoose: (offset: number) => void;
}

/** The lines of the whole log that hold a text, found by the server. */
export function Matches({ id, query, onChoose }: Props) {
  const t = useT();
  const { items, error, loading, pager } = usePaged(["log-search", id, query], (cursor) =>
    unwrap(
      typeof id === "number"
        ? api.GET("/attempts/{id}/log/search", { params: { path: { id }, query: { q: query, cursor } } })
        : api.GET("/daily-logs/{id}/search", { params: { path: { id }, query: { q: query, cursor } } }),
    ),
  );
  if (error) return <ProblemAlert error={error} />;
  if (loading) return <Loading />;
  return (
    <div className="matches" role="group" aria-label={t("matches")}>
      {items?.length === 0 && !pager && <span className="muted">{t("noMatches")}</span>}
      {items?.map(({ offset, line, text }) => (
        <button key={offset} className="plain clip mono" onClick={() => onChoose(offset)}>
          <span className="muted">{line}</span> <Marked text={text} query={query} />
        </button>
      ))}
      {pager}
    </div>
  );
}
