import { Tag } from "antd";
import type { Schema } from "../api/client";
import { defineTexts } from "../i18n";
import { column } from "../ui/columns";
import { List } from "../ui/List";
import { Panel } from "../ui/Page";

const useT = defineTexts(
  "figures",
  {
    title: "Reconciliation",
    count: "Rows",
    sum: "Sum {number}",
    left: "Left",
    right: "Right",
    difference: "Left − right",
    mismatch: "Mismatch",
    allowed: "Allowed",
    equal: "Equal",
  },
  {
    title: "对账结果",
    count: "行数",
    sum: "合计 {number}",
    left: "左侧",
    right: "右侧",
    difference: "左侧 − 右侧",
    mismatch: "不符",
    allowed: "允许范围内",
    equal: "相符",
  },
);

type Figure = { name: string };

/** Groups the digits as text: a number would lose those past the fifteenth. */
function grouped(figure = "") {
  return figure.replace(/\d+/, (whole) => whole.replace(/\B(?=(\d{3})+$)/g, ","));
}

/** Both sides' figures of a reconcile attempt. Any other attempt shows nothing. */
export function Figures({ attempt: { outputs = {} } }: { attempt: Schema<"Attempt"> }) {
  const t = useT();
  if (!("difference_count" in outputs)) return null;
  const figures: Figure[] = [{ name: "count" }];
  while (`difference_sum${figures.length}` in outputs) figures.push({ name: `sum${figures.length}` });
  const verdict = ({ name }: Figure) => {
    if (outputs.mismatched?.split(" ").includes(name)) return <Tag color="error">{t("mismatch")}</Tag>;
    if (/[1-9]/.test(outputs[`difference_${name}`] ?? "")) return <Tag color="warning">{t("allowed")}</Tag>;
    return <Tag color="success">{t("equal")}</Tag>;
  };
  return (
    <Panel title={t("title")} className="values">
      <List<Figure>
        items={figures}
        empty={null}
        columns={[
          column("", ({ name }) => (name === "count" ? t("count") : t("sum", { number: name.slice(3) }))),
          ...(["left", "right", "difference"] as const).map((side) => ({
            ...column<Figure>(t(side), ({ name }) => (
              <span className="figure">{grouped(outputs[`${side}_${name}`])}</span>
            )),
            align: "right" as const,
          })),
          { ...column("", verdict), align: "right" },
        ]}
      />
    </Panel>
  );
}
