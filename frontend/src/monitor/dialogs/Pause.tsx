import { Form, Input } from "antd";
import { useWords } from "../../i18n/words";
import { useSetPause } from "../../shell/pause";
import { useT } from "../texts";
import { type DialogProps, FormDialog } from "./FormDialog";

type Values = { reason?: string };

export default function Pause({ onClose }: DialogProps) {
  const t = useT();
  const w = useWords();
  const [form] = Form.useForm<Values>();
  const setPause = useSetPause();
  const mutate = ({ reason }: Values) => setPause.mutate({ paused: true, reason }, { onSuccess: onClose });
  return (
    <FormDialog
      title={t("pause")}
      about={t("pauseAbout")}
      okButton={{ danger: true }}
      form={form}
      submit={{ ...setPause, mutate }}
      onClose={onClose}
    >
      <Form.Item name="reason" label={w("reason")}>
        <Input />
      </Form.Item>
    </FormDialog>
  );
}
