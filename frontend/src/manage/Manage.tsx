import { kinds } from "./kinds";
import { SideNav } from "./SideNav";
import { useT } from "./texts/screens";

export function Component() {
  const t = useT();
  const links = kinds.map(({ name }): [string, string] => [name, t(name)]);
  return <SideNav label={t("definitions")} links={[...links, ["import", t("transfer")]]} />;
}
