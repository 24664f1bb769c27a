import { SearchOutlined } from "@ant-design/icons";
import { Input } from "antd";
import { useCallback, useEffect, useEffectEvent, useState } from "react";
import { useNavigate, useSearchParams } from "react-router";

export type Filters<Name extends string> = Partial<Record<Name, string>>;

/** Values that live in the address, so that a view can be reloaded or sent to someone. An empty value is removed. */
export function useFilters<Name extends string>() {
  const [params] = useSearchParams();
  const navigate = useNavigate();
  const change = useCallback(
    (changes: Filters<Name>) => {
      const next = new URLSearchParams(location.search);
      for (const [name, value] of Object.entries<string | undefined>(changes)) {
        if (value) next.set(name, value);
        else next.delete(name);
      }
      void navigate({ search: next.toString() }, { replace: true });
    },
    [navigate],
  );
  return [Object.fromEntries(params) as Filters<Name>, change] as const;
}

interface SearchBoxProps {
  label: string;
  value: string | undefined;
  onChange: (value: string) => void;
}

/** A text filter that reports once the typing pauses. */
export function SearchBox({ label, value = "", onChange }: SearchBoxProps) {
  const [text, setText] = useState(value);
  const [seen, setSeen] = useState({ given: value, reported: value });
  if (value !== seen.given) {
    setSeen({ given: value, reported: value });
    if (value !== seen.reported) setText(value);
  }
  const report = useEffectEvent(() => {
    if (text.trim() === value) return;
    setSeen({ given: value, reported: text.trim() });
    onChange(text.trim());
  });
  useEffect(() => {
    const timer = setTimeout(report, 200);
    return () => clearTimeout(timer);
  }, [text]);
  return (
    <Input
      className="filter"
      allowClear
      maxLength={1000}
      prefix={<SearchOutlined aria-hidden className="muted" />}
      placeholder={label}
      aria-label={label}
      value={text}
      onChange={(event) => setText(event.target.value)}
    />
  );
}
