import { useQuery } from "@tanstack/react-query";
import { api, type Schema, unwrap } from "../api/client";
import { Loading } from "../ui/Loading";
import { Credentials, Door, type Typed } from "./Credentials";
import { SetupForm } from "./SetupForm";
import { useT } from "./texts";

interface SignInProps {
  onSignedIn: (user: Schema<"Identity">) => void;
  /** The user whose session has ended, with a page still open behind this. */
  expired?: Schema<"Identity">;
}

/** Signs in, or sets up the first admin if there is none yet. */
export default function SignIn({ onSignedIn, expired }: SignInProps) {
  const t = useT();
  const setup = useQuery({
    queryKey: ["setup"],
    queryFn: () => unwrap(api.GET("/auth/setup")),
    enabled: !expired,
    gcTime: 0,
  });
  if (setup.isLoading) return <Loading />;
  if (setup.data?.needed && !expired) return <SetupForm onSignedIn={onSignedIn} />;

  async function signIn({ username, password }: Typed) {
    const { user } = await unwrap(api.POST("/auth/login", { body: { username, password } }));
    // Another user must not inherit the page, or its unsaved edits.
    if (expired && expired.username !== user.username) location.reload();
    else onSignedIn(user);
  }

  return (
    <Door title={t(expired ? "signInAgain" : "signIn")} note={expired && t("expiredNote")}>
      <Credentials
        boxes={[
          { name: "username", label: t("username"), autoComplete: "username" },
          { name: "password", label: t("passwordBox"), autoComplete: "current-password" },
        ]}
        initial={expired && { username: expired.username }}
        action={t("signIn")}
        submit={signIn}
      />
    </Door>
  );
}
