import { Navigate, useMatch } from "react-router";
import { SideNav } from "../manage/SideNav";
import { useCan } from "../shell/session";
import { useT } from "./texts";
import "./admin.css";

const forAdmins = ["users", "tokens"] as const;
const forAll = ["audit", "password", "api"] as const;

function useScreens() {
  return useCan("admin") ? [...forAdmins, ...forAll] : [...forAll];
}

export function First() {
  return <Navigate to={`/admin/${useScreens()[0]}`} replace />;
}

export function Component() {
  const t = useT();
  const screens = useScreens();
  const open = useMatch("/admin/:screen")?.params.screen;
  if (open && !screens.some((screen) => screen === open)) return <First />;
  return <SideNav label={t("administration")} links={screens.map((screen) => [screen, t(screen)])} />;
}
