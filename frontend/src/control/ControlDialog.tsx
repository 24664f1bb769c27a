import { keepPreviousData, useMutation, useQuery } from "@tanstack/react-query";
import { Alert, Checkbox, Input, Modal } from "antd";
import { useState } from "react";
import { useWords } from "../i18n/words";
import { Loading } from "../ui/Loading";
import { ProblemAlert } from "../ui/ProblemAlert";
import { type Control, type Options, send } from "./control";
import { ControlOptions } from "./ControlOptions";
import { Steps } from "./Steps";
import { useControlTexts } from "./texts";
import "./control.css";

/** Shows the server's dry run of an action, and carries the action out when it is confirmed. */
export default function ControlDialog({ control, onClose }: { control: Control; onClose: () => void }) {
  const t = useControlTexts();
  const w = useWords();
  const { action, task } = control;
  const [options, setOptions] = useState<Options>(action === "rollback" ? { from: task } : {});
  const [reason, setReason] = useState("");
  const [yes, setYes] = useState(false);
  const preview = useQuery({
    queryKey: ["preview", control, options],
    queryFn: async () => {
      const { steps = [], later_dates = [], version } = await send(control, { ...options, dry_run: true });
      return { steps, later_dates, version };
    },
    placeholderData: keepPreviousData,
    gcTime: 0,
  });
  const confirm = useMutation({
    mutationFn: () => send(control, { ...options, reason: reason.trim() || undefined, yes: yes || undefined }),
    onSuccess: onClose,
  });
  const previewed = preview.isSuccess && !preview.isPlaceholderData;
  const laterDates = preview.data?.later_dates ?? [];

  return (
    <Modal
      open
      width={600}
      title={`${t(`do.${action}`)} · ${task ?? control.command}`}
      okText={t(`do.${action}`)}
      cancelText={w("cancel")}
      okButtonProps={{
        danger: action === "rollback" || action === "stop" || action === "force",
        disabled: !previewed || (laterDates.length > 0 && !yes),
      }}
      confirmLoading={confirm.isPending}
      onOk={() => confirm.mutate()}
      onCancel={onClose}
    >
      <div className="stack">
        <div>
          <div className="muted">
            {control.command} · {control.date} · {w("runNumber", { id: control.run })}
          </div>
          {t(`about.${action}`)}
        </div>
        <ControlOptions control={control} options={options} onChange={setOptions} />
        {preview.isPending && <Loading />}
        {preview.isSuccess && <Steps run={control.run} steps={preview.data.steps} />}
        <ProblemAlert error={preview.error} onRetry={() => void preview.refetch()} />
        {laterDates.length > 0 && (
          <Alert
            type="warning"
            showIcon
            title={t("laterDates", { dates: laterDates.join(", ") })}
            description={
              <Checkbox checked={yes} onChange={(event) => setYes(event.target.checked)}>
                {t("laterDatesYes")}
              </Checkbox>
            }
          />
        )}
        <Input
          aria-label={t("reason")}
          placeholder={t("reason")}
          value={reason}
          onChange={(event) => setReason(event.target.value)}
        />
        <ProblemAlert error={confirm.error} />
      </div>
    </Modal>
  );
}
