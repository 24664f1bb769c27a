import { DatePicker, Select } from "antd";
import dayjs from "dayjs";
import { useCommands } from "../api/queries";
import { useWords } from "../i18n/words";
import { dateFormat } from "./format";
import { type State, StateIcon } from "./State";

/** Each field holds the API's text for its value, and works alone or in a Form.Item. */
interface FieldProps<Value = string> {
  id?: string;
  value?: Value;
  onChange?: (value: Value | undefined) => void;
  className?: string;
}

const typedDates = [dateFormat, "YYYYMMDD"];

function toDay(text: string | undefined) {
  return text && dayjs(text).isValid() ? dayjs(text) : null;
}

export function DateField({
  value,
  onChange,
  ...rest
}: FieldProps & { placeholder?: string; "aria-label"?: string; allowClear?: boolean }) {
  return (
    <DatePicker
      {...rest}
      format={typedDates}
      value={toDay(value)}
      onChange={(day) => onChange?.(day?.format(dateFormat))}
    />
  );
}

export type DateRange = [from?: string, to?: string];

export function DateRangeField({
  value,
  onChange,
  ...rest
}: FieldProps<DateRange> & { placeholder?: [string, string]; allowEmpty?: boolean }) {
  return (
    <DatePicker.RangePicker
      {...rest}
      format={typedDates}
      value={[toDay(value?.[0]), toDay(value?.[1])]}
      onChange={(days) => onChange?.(days ? [days[0]?.format(dateFormat), days[1]?.format(dateFormat)] : undefined)}
    />
  );
}

export function CommandField(props: FieldProps & { allowClear?: boolean }) {
  const w = useWords();
  const commands = useCommands();
  const options = commands.data?.map(({ id, name }) => ({ value: id, label: name ? `${id} · ${name}` : id }));
  return (
    <Select
      {...props}
      aria-label={w("command")}
      placeholder={w("command")}
      showSearch={{ optionFilterProp: "label" }}
      popupMatchSelectWidth={320}
      loading={commands.isPending}
      options={options}
    />
  );
}

export function StateField({ among, ...props }: FieldProps & { among: State[] }) {
  const w = useWords();
  const options = among.map((state) => ({
    value: state,
    title: w(`state.${state}`),
    label: (
      <>
        <span aria-hidden>
          <StateIcon state={state} />
        </span>{" "}
        {w(`state.${state}`)}
      </>
    ),
  }));
  return (
    <Select
      {...props}
      className="filter narrow"
      allowClear
      aria-label={w("state")}
      placeholder={w("state")}
      options={options}
    />
  );
}
