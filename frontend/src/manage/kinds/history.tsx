import { Select } from "antd";
import { nested, note } from "../form/groups";
import { field, type Slot } from "../form/Field";
import { tags } from "../form/lists";
import { number, text } from "../form/scalars";
import { type ChoiceGroup, useOptions } from "../texts/choices";
import type { Label } from "../texts/labels";

/** A choice that may be left empty, where empty does not mean any one of the values. */
function Override({ value, set, input, group }: Slot<string | boolean> & { group: ChoiceGroup }) {
  const options = useOptions(group);
  return (
    <Select
      {...input}
      allowClear
      virtual={false}
      options={options}
      value={value?.toString()}
      onChange={(next?: string) => set(next && group === "switch" ? next === "true" : next)}
    />
  );
}

function override(label: Label, group: ChoiceGroup) {
  return field<string | boolean>(label, (slot) => <Override {...slot} group={group} />);
}

/** What is kept of attempts, in the settings and in a task. */
export const history = nested("history", [
  override("history.enabled", "switch"),
  number("history.min_steps"),
  tags("history.columns", "rows"),
  override("history.with_log", "with_log"),
  text("history.file", { example: "yes" }),
  override("history.archive", "archive"),
]);

export const taskHistory = [note("section.history"), history];
