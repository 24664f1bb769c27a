import { Button } from "antd";
import { Link, useRouteError } from "react-router";
import { Blank } from "../ui/Blank";
import { Page } from "../ui/Page";
import { useT } from "./texts";

export function NotFound() {
  const t = useT();
  return (
    <Page title={t("notFound")}>
      <Link to="/">{t("toMonitor")}</Link>
    </Page>
  );
}

/** Shown when a screen's code cannot be fetched, or throws. */
export function Crashed() {
  const t = useT();
  const error = useRouteError();
  return (
    <Page title={t("crashed")}>
      <Blank text={t("crashedAdvice")}>
        <Button type="primary" onClick={() => location.reload()}>
          {t("reload")}
        </Button>
      </Blank>
      {error instanceof Error && <pre className="muted">{error.message}</pre>}
    </Page>
  );
}
