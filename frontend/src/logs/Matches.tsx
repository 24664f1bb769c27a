import { api, unwrap } from "../api/client";
import { Loading } from "../ui/Loading";
import { usePaged } from "../ui/paging";
import { ProblemAlert } from "../ui/ProblemAlert";
import { Marked } from "./LogText";
import { useT } from "./texts";

interface Props {
  attempt: number;
  query: string;
  onChoose: (offset: number) => void;
}

/** The lines of the whole log that hold a text, found by the server. */
export function Matches({ attempt, query, onChoose }: Props) {
  const t = useT();
  const { items, error, loading, pager } = usePaged(["log-search", attempt, query], (cursor) =>
    unwrap(api.GET("/attempts/{id}/log/search", { params: { path: { id: attempt }, query: { q: query, cursor } } })),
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
