import { Tag } from "antd";
import { useT } from "./texts/screens";

export function EnabledTag({ enabled = true }: { enabled?: boolean }) {
  const t = useT();
  return <Tag color={enabled ? "green" : undefined}>{t(enabled ? "isEnabled" : "isDisabled")}</Tag>;
}
