import { useLocation } from "react-router";
import { api, type Schema, unwrap } from "../api/client";
import { Credentials, Door, type Typed } from "./Credentials";
import { useT } from "./texts";

/** Creates the first admin. The one-time code comes from the link that the server printed, /setup#CODE. */
export function SetupForm({ onSignedIn }: { onSignedIn: (user: Schema<"Identity">) => void }) {
  const t = useT();
  const { pathname, hash } = useLocation();
  const linked = pathname === "/setup" ? hash.slice(1) : "";

  async function create({ code, username, password }: Typed) {
    const body = { code: linked || code.slice(code.indexOf("#") + 1).trim(), username, password };
    onSignedIn((await unwrap(api.POST("/auth/setup", { body }))).user);
  }

  return (
    <Door title={t("setUp")} note={t(linked ? "setUpNote" : "setUpCodeNote")}>
      <Credentials
        boxes={[
          ...(linked ? [] : [{ name: "code", label: t("code"), autoComplete: "off" } as const]),
          { name: "username", label: t("username"), autoComplete: "username" },
          { name: "password", label: t("passwordBox"), autoComplete: "new-password" },
          { name: "repeated", label: t("repeated"), autoComplete: "new-password" },
        ]}
        action={t("createAdmin")}
        submit={create}
      />
    </Door>
  );
}
