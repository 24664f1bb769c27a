import { type ReactNode, useId } from "react";
import type { Schema } from "../../api/client";
import { useSay } from "../../i18n/say";
import { hasHint, useHint } from "../texts/hints";
import { type Label, useLabel } from "../texts/labels";
import { type Doc, isWithin, pathTo, put } from "./doc";
import { Editable, type Part, type Scope, useForm } from "./Form";

/** What a control gets. `input` holds the props that tie it to its label, hint and faults. */
export interface Slot<Value> {
  value: Value | undefined;
  set: (value: Value | undefined) => void;
  doc: Doc;
  input: { id: string; status?: "error"; "aria-invalid": boolean; "aria-describedby": string };
}

export interface Look {
  wide?: boolean;
  required?: boolean;
}

/** A label is a key, or `qualifier.key` where one key means several things. */
export function keyOf(label: Label): string {
  return label.slice(label.lastIndexOf(".") + 1);
}

export function Faults({ faults }: { faults: Schema<"Fault">[] }) {
  const say = useSay();
  return faults.map((fault, i) => (
    <div key={i} className="field-fault prose">
      {say(fault)}
    </div>
  ));
}

export function Hint({ label }: { label: Label }) {
  const hint = useHint();
  return hasHint(label) && <div className="field-hint">{hint(label)}</div>;
}

interface FieldProps<Value> extends Look {
  label: Label;
  scope: Scope;
  control: (slot: Slot<Value>) => ReactNode;
}

export function Field<Value>({ label, scope, control, wide, required }: FieldProps<Value>) {
  const l = useLabel();
  const id = useId();
  const form = useForm();
  const key = keyOf(label);
  const path = pathTo(scope.path, key);
  const faults = form.faults.filter((fault) => isWithin(fault.field, path));
  const invalid = faults.length > 0;
  const slot: Slot<Value> = {
    value: (scope.doc[key] ?? undefined) as Value | undefined,
    set(value) {
      form.touch(path);
      scope.change(put(scope.doc, key, value));
    },
    doc: scope.doc,
    input: { id, status: invalid ? "error" : undefined, "aria-invalid": invalid, "aria-describedby": `${id}-notes` },
  };
  return (
    <div className={wide ? "field wide" : "field"}>
      <span className={required ? "field-label required" : "field-label"}>
        <label htmlFor={id}>{l(label)}</label>
      </span>
      <Editable>{control(slot)}</Editable>
      <div id={`${id}-notes`}>
        <Faults faults={faults} />
        <Hint label={label} />
      </div>
    </div>
  );
}

/** A labelled control for one key. */
export function field<Value>(label: Label, control: (slot: Slot<Value>) => ReactNode, look: Look = {}): Part {
  return {
    keys: [keyOf(label)],
    render: (scope) => (
      <Field label={label} scope={scope} control={control} wide={look.wide} required={look.required} />
    ),
  };
}
