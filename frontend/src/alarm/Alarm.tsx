import { BellFilled, BellOutlined, MinusOutlined } from "@ant-design/icons";
import { useQuery } from "@tanstack/react-query";
import { Button } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { api, unwrap } from "../api/client";
import { useSettings } from "../api/queries";
import { useCan } from "../shell/session";
import { ProblemAlert } from "../ui/ProblemAlert";
import { useAcknowledge } from "./acknowledge";
import { AlarmEntry } from "./AlarmEntry";
import { desktopPermission, useAnnouncement } from "./announce";
import { useT } from "./texts";
import "./alarm.css";

/**
 * The failures that nobody has acknowledged: a bell in the top bar, and a card that does not take the keyboard from
 * someone who is typing. A minimised card opens again at the next failure.
 */
export function Alarm() {
  const t = useT();
  const operator = useCan("operator");
  const acknowledge = useAcknowledge();
  const [minimisedAt, setMinimisedAt] = useState(0);
  const { data } = useQuery({
    queryKey: ["alarms", "open"],
    queryFn: () => unwrap(api.GET("/alarms", { params: { query: { limit: 20 } } })),
  });
  const newest = data?.items[0];
  const count = data?.total ?? 0;
  useAnnouncement(newest, t("title", { count }));
  if (!newest) return <AllowDesktop />;

  const open = newest.id > minimisedAt;
  const minimise = () => setMinimisedAt(newest.id);
  return (
    <>
      <Button
        danger
        type="primary"
        shape="round"
        size="small"
        className="alarm-bell"
        icon={<BellFilled />}
        aria-label={t("show", { count })}
        aria-expanded={open}
        onClick={() => setMinimisedAt(open ? newest.id : 0)}
      >
        {count}
      </Button>
      {open && (
        <section
          className="alarm"
          role="alertdialog"
          aria-label={t("title", { count })}
          onKeyDown={(event) => event.key === "Escape" && minimise()}
        >
          <div className="panel-head">
            <BellFilled aria-hidden className="toned tone-bad" />
            <h2 role="alert">{t("title", { count })}</h2>
            <span className="row push">
              {operator && count > 1 && (
                <Button
                  size="small"
                  loading={acknowledge.isPending}
                  onClick={() => acknowledge.mutate({ through: newest.id })}
                >
                  {t("acknowledgeAll")}
                </Button>
              )}
              <Button size="small" type="text" icon={<MinusOutlined aria-hidden />} onClick={minimise}>
                {t("minimise")}
              </Button>
            </span>
          </div>
          <ProblemAlert error={acknowledge.error} />
          <ul className="entries">
            {data?.items.map((alarm) => (
              <AlarmEntry key={alarm.id} alarm={alarm} onLeave={minimise} />
            ))}
            {data?.next && (
              <li>
                <Link to="/alerts" onClick={minimise}>
                  {t("more", { count })}
                </Link>
              </li>
            )}
            {!operator && <li className="muted small">{t("needsOperator")}</li>}
          </ul>
        </section>
      )}
    </>
  );
}

function AllowDesktop() {
  const t = useT();
  const [permission, setPermission] = useState(desktopPermission);
  if (!useSettings().data?.alarm_desktop || permission !== "default") return null;
  return (
    <Button
      type="text"
      className="wide-only"
      icon={<BellOutlined aria-hidden />}
      onClick={() => void Notification.requestPermission().then(setPermission)}
    >
      {t("allowDesktop")}
    </Button>
  );
}
