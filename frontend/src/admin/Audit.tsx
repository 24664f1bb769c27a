import { Button, Input } from "antd";
import { useSearchParams } from "react-router";
import { api, type Schema, unwrap } from "../api/client";
import { useWords } from "../i18n/words";
import { Page } from "../ui/Page";
import { usePaged } from "../ui/paging";
import { Time } from "../ui/Time";
import { useActionName } from "./auditTexts";
import { Listing } from "./Listing";
import { useT } from "./texts";

const filters = ["actor", "action", "target"] as const;

type Filter = (typeof filters)[number];

/** Who changed or controlled what, newest first. The filters live in the address. */
export function Component() {
  const t = useT();
  const w = useWords();
  const actionName = useActionName();
  const [search, setSearch] = useSearchParams();
  const query = Object.fromEntries(filters.flatMap((name) => search.getAll(name).map((value) => [name, value])));
  const page = usePaged(["history", "audit", query], (cursor) =>
    unwrap(api.GET("/audit", { params: { query: { ...query, cursor, limit: 50 } } })),
  );
  const filter = (name: Filter, value: string) =>
    setSearch(Object.entries({ ...query, [name]: value.trim() }).filter(([, text]) => text));
  const column = (name: Filter, show: (value: string) => string = String) => ({
    title: t(name),
    render: (_: unknown, record: Schema<"AuditRecord">) => (
      <button
        type="button"
        className="plain narrowing"
        title={t("only", { value: record[name] })}
        onClick={() => filter(name, record[name])}
      >
        {show(record[name])}
      </button>
    ),
  });
  const filtered = Object.keys(query).length > 0;
  return (
    <Page title={t("audit")}>
      <Listing<Schema<"AuditRecord">>
        page={page}
        rowKey="id"
        empty={filtered ? w("noMatch") : t("noAudit")}
        filters={
          <>
            {filters.map((name) => (
              <Input.Search
                key={`${name} ${query[name]}`}
                className="audit-filter"
                allowClear
                aria-label={t(name)}
                placeholder={t(name)}
                defaultValue={query[name]}
                onSearch={(value) => filter(name, value)}
              />
            ))}
            {filtered && <Button onClick={() => setSearch({})}>{w("clearFilters")}</Button>}
          </>
        }
        columns={[
          { title: t("time"), width: 170, render: (_, record) => <Time at={record.at} /> },
          column("actor"),
          column("action", actionName),
          column("target"),
          {
            title: w("details"),
            render: (_, { reason, details = {} }) => (
              <div className="prose">
                {reason && <div>{reason}</div>}
                <code className="muted">
                  {Object.entries(details)
                    .map(([key, value]) => `${key}=${value}`)
                    .join("  ")}
                </code>
              </div>
            ),
          },
        ]}
      />
    </Page>
  );
}
