import { Outlet } from "react-router";
import { Page } from "../ui/Page";
import { Sections } from "../ui/Sections";
import { useT } from "./texts";

export function Component() {
  const t = useT();
  const links: [string, string][] = [
    ["/alerts", t("failures")],
    ["/alerts/deliveries", t("deliveries")],
  ];
  return (
    <Page title={t("title")} beside={<Sections links={links} />}>
      <Outlet />
    </Page>
  );
}
