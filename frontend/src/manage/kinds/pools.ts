import type { Kind } from "../definitions/kind";
import { number } from "../form/scalars";
import { identity, remarks } from "./fields";

export const pools: Kind = {
  name: "pools",
  role: "editor",
  blank: () => ({ slots: 1 }),
  tabs: [["tab.pool", [...identity, number("slots", { required: true }), remarks]]],
  columns: [["slots", (pool) => String(pool.slots)]],
};
