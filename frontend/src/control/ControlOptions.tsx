import { Checkbox, InputNumber, Radio } from "antd";
import { useCommands } from "../api/queries";
import { useRun } from "../runs/useRun";
import type { Control, Options } from "./control";
import { useControlTexts } from "./texts";

interface Props {
  control: Control;
  options: Options;
  onChange: (options: Options) => void;
}

/** The choices that an action has. */
export function ControlOptions({ control, options, onChange }: Props) {
  const t = useControlTexts();
  const check = (name: "latest" | "no_undo" | "downstream", label: string) => (
    <Checkbox checked={options[name]} onChange={(event) => onChange({ ...options, [name]: event.target.checked })}>
      {label}
    </Checkbox>
  );
  switch (control.action) {
    case "resume":
      return (
        <div className="choices">
          <NewerVersion control={control} />
          {check("latest", t("latest"))}
          {check("no_undo", t("noUndo"))}
          <label className="row">
            {t("throughStage")}
            <InputNumber
              size="small"
              min={0}
              precision={0}
              placeholder={t("allStages")}
              value={options.through_stage}
              onChange={(stage) => onChange({ ...options, through_stage: stage ?? undefined })}
            />
          </label>
        </div>
      );
    case "rerun":
      return (
        <div className="choices">
          {check("downstream", t("downstream"))}
          {check("no_undo", t("noUndo"))}
        </div>
      );
    case "rollback":
      return (
        <Radio.Group
          vertical
          aria-label={t("scope")}
          value={options.all ? "all" : options.from ? "from" : "failed"}
          onChange={({ target }) =>
            onChange({ all: target.value === "all", from: target.value === "from" ? control.task : undefined })
          }
          options={[
            ...(control.task ? [{ value: "from", label: t("scope.from", { task: control.task }) }] : []),
            { value: "failed", label: t("scope.failed") },
            { value: "all", label: t("scope.all") },
          ]}
        />
      );
    default:
      return null;
  }
}

/** Someone who has just mended a task must learn that the run does not have the change yet. */
function NewerVersion({ control }: { control: Control }) {
  const t = useControlTexts();
  const used = useRun(String(control.run)).data?.run.version;
  const current = useCommands().data?.find(({ id }) => id === control.command)?.version;
  return used && current && used !== current ? (
    <strong className="toned tone-warn">{t("newer", { used, current })}</strong>
  ) : null;
}
