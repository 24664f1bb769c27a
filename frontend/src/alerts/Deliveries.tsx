import { Checkbox } from "antd";
import { Link } from "react-router";
import { api, type Schema, unwrap } from "../api/client";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";
import { Brief, column } from "../ui/columns";
import { SearchBox, useFilters } from "../ui/filters";
import { runPath } from "../ui/Named";
import { Panel } from "../ui/Page";
import { PagedList } from "../ui/PagedList";
import { StateIcon } from "../ui/State";
import { Time } from "../ui/Time";
import { useT } from "./texts";

type Alert = Schema<"Alert">;

const events = ["failed", "succeeded", "warning", "missed", "file", "recovered"] as const;

/** Deliveries are not among the changes that the server streams. */
const rereadEvery = 5000;

/** The alerts for mail and chat channels, and whether each has arrived. */
export function Component() {
  const t = useT();
  const w = useWords();
  const say = useSay();
  const [{ channel, pending }, change] = useFilters<"channel" | "pending">();

  function eventName({ event }: Alert) {
    const known = events.find((name) => name === event);
    return known ? t(`event.${known}`) : event;
  }

  const filters = (
    <>
      <SearchBox label={t("channel")} value={channel} onChange={(channel) => change({ channel })} />
      <Checkbox
        checked={Boolean(pending)}
        onChange={(event) => change({ pending: event.target.checked ? "true" : "" })}
      >
        {t("onlyPending")}
      </Checkbox>
    </>
  );
  return (
    <Panel extra={filters}>
      <PagedList<Alert>
        queryKey={["history", "alerts", channel, pending]}
        read={(page) =>
          unwrap(api.GET("/alerts", { params: { query: { ...page, channel, pending: Boolean(pending) } } }))
        }
        rereadEvery={rereadEvery}
        rowKey={(alert) => alert.id}
        empty={channel || pending ? w("noMatch") : t("noAlerts")}
        columns={[
          column(t("when"), (alert) => <Time at={alert.created_at} />),
          column(t("channel"), (alert) => alert.channel),
          column(t("event"), eventName),
          column(
            w("run"),
            ({ run, task }) => run && <Link to={runPath(run, task)}>{w("runNumber", { id: run })}</Link>,
          ),
          column(t("message"), (alert) => <Brief text={say(alert.message)} />, { width: "35%" }),
          column(t("delivery"), (alert) => <Delivery alert={alert} />, { width: "28%" }),
        ]}
      />
    </Panel>
  );
}

function Delivery({ alert }: { alert: Alert }) {
  const t = useT();
  if (alert.delivered_at) {
    return (
      <>
        <StateIcon state="succeeded" /> {t("delivered")} <Time at={alert.delivered_at} />
      </>
    );
  }
  return (
    <>
      <StateIcon state={alert.error ? "failed" : "waiting"} />{" "}
      {alert.error ? t("failing", { count: alert.tries }) : t("queued")}
      <div className="muted small">
        <Brief text={alert.error ?? ""} />
      </div>
    </>
  );
}
