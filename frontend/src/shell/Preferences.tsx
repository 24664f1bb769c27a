import { MoonOutlined, SunOutlined } from "@ant-design/icons";
import { Button } from "antd";
import { chooseLanguage, useLanguage } from "../i18n";
import { useTheme } from "./Appearance";
import { useT } from "./texts";

/** The switches for language and theme. Each language is offered in its own words. */
export function Preferences() {
  const t = useT();
  const other = useLanguage() === "zh" ? "en" : "zh";
  const { dark, toggle } = useTheme();
  const label = t(dark ? "light" : "dark");
  return (
    <>
      <Button type="text" lang={other} onClick={() => void chooseLanguage(other)}>
        {other === "zh" ? "中文" : "English"}
      </Button>
      <Button
        type="text"
        aria-label={label}
        title={label}
        icon={dark ? <SunOutlined /> : <MoonOutlined />}
        onClick={toggle}
      />
    </>
  );
}
