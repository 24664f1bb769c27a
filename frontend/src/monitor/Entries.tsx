import { Button } from "antd";
import { type ReactNode, useState } from "react";
import { useT } from "./texts";

const few = 5;

/** A list that shows its first few entries until all are asked for. */
export function Entries<Item>({ items, children }: { items: Item[]; children: (item: Item, i: number) => ReactNode }) {
  const t = useT();
  const [all, setAll] = useState(false);
  return (
    <>
      <ul className="entries">{(all ? items : items.slice(0, few)).map(children)}</ul>
      {!all && items.length > few && (
        <Button type="link" onClick={() => setAll(true)}>
          {t("showAll", { count: items.length })}
        </Button>
      )}
    </>
  );
}
