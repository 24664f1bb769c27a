import { EllipsisOutlined } from "@ant-design/icons";
import { Button, Dropdown } from "antd";
import { useMemo } from "react";
import { type Target, useControl } from "../control/control";
import { useControlTexts } from "../control/texts";
import { useWords } from "../i18n/words";
import { useCan } from "../shell/session";
import { Blank } from "../ui/Blank";
import { present, Progress } from "../ui/Progress";
import { StateIcon } from "../ui/State";
import { countStates, groupBy, type Node } from "./outline";
import { Rows } from "./Rows";
import { useT } from "./texts";
import { useOpenTask, useRunAddress, type ViewProps } from "./view";

/** The tasks that for_each expanded, by item and stage, with actions on everything of one item. */
export function ItemsView({ nodes, tasks, target }: ViewProps & { target: Target }) {
  const t = useT();
  const w = useWords();
  const c = useControlTexts();
  const control = useControl();
  const operator = useCan("operator");
  const openTask = useOpenTask();
  const [, change] = useRunAddress();
  const { rows, stages } = useMemo(() => {
    const expanded = nodes.filter((node) => node.items?.length);
    const rows = [...groupBy(expanded, (node) => [...new Set(node.items)])].map(([item, members]) => ({
      item,
      members,
      place: members[0]?.items?.indexOf(item) ?? 0,
      byStage: groupBy(members, (node) => [node.stage]),
    }));
    const stages = [...new Set(expanded.map((node) => node.stage))].sort((a, b) => a - b);
    return { rows: rows.sort((a, b) => a.place - b.place), stages };
  }, [nodes]);
  if (rows.length === 0) return <Blank text={w("noMatch")} />;

  function menu(item: string, members: Node[]) {
    const actions = new Set(members.flatMap(({ id }) => tasks.get(id)?.actions ?? []));
    if (!operator || actions.size === 0) return null;
    const items = [...actions].map((action) => ({
      key: action,
      label: c(`do.${action}`),
      onClick: () => control({ ...target, action, task: `*[${item}]` }),
    }));
    return (
      <Dropdown trigger={["click"]} autoFocus menu={{ items }}>
        <Button
          className="push"
          size="small"
          type="text"
          icon={<EllipsisOutlined />}
          aria-label={t("actionsFor", { item })}
        />
      </Dropdown>
    );
  }

  function cell(item: string, stage: number, members: Node[] | undefined) {
    if (!members?.[0]) return null;
    const { id } = members[0];
    const counts = countStates(members, tasks);
    const open = () => (members.length === 1 ? openTask(id) : change({ view: "table", item, stage: String(stage) }));
    return (
      <button className="plain item-cell" onClick={open}>
        <StateIcon state={present(counts)[0] ?? "waiting"} />
        <Progress counts={counts} total={members.length} />
      </button>
    );
  }

  return (
    <Rows
      label={t("view.items")}
      items={rows}
      idOf={({ item }) => item}
      columns={`170px repeat(${stages.length}, minmax(140px, 1fr))`}
      head={[t("item"), ...stages.map((stage) => w("stageNumber", { stage }))]}
      cells={({ item, members, byStage }) => [
        <>
          <span className="clip" title={item}>
            {item}
          </span>
          {menu(item, members)}
        </>,
        ...stages.map((stage) => cell(item, stage, byStage.get(stage))),
      ]}
    />
  );
}
