import { SearchOutlined } from "@ant-design/icons";
import { Input } from "antd";
import { useT } from "./texts/screens";

export function Search({
  value,
  onChange,
  label,
}: {
  value: string;
  onChange: (text: string) => void;
  label?: string;
}) {
  const t = useT();
  return (
    <Input
      className="search-box"
      allowClear
      prefix={<SearchOutlined aria-hidden className="muted" />}
      aria-label={label ?? t("search")}
      placeholder={label ?? t("search")}
      value={value}
      onChange={(event) => onChange(event.target.value)}
    />
  );
}
