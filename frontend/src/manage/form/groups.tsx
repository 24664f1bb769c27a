import { ArrowDownOutlined, ArrowUpOutlined, CloseOutlined, PlusOutlined, RightOutlined } from "@ant-design/icons";
import { Button, Radio } from "antd";
import { type ReactNode, useId, useState } from "react";
import type { ChoiceGroup } from "../texts/choices";
import { type Label, useLabel } from "../texts/labels";
import { useT } from "../texts/screens";
import { type Doc, filled, isDoc, pathTo, put, without } from "./doc";
import { Faults, Field, Hint, keyOf } from "./Field";
import { countFaults, Editable, Grid, keysOf, type Part, Parts, type Scope, useForm } from "./Form";
import { ChoiceInput } from "./scalars";

function isUsed(doc: Doc, parts: Part[]) {
  return keysOf(parts).some((key) => doc[key] !== undefined);
}

/** The faults of an object or list as a whole. Those further down are shown by their own fields. */
function OwnFaults({ path }: { path: string }) {
  const faults = useForm().faults.filter((fault) => fault.field === path);
  return (
    faults.length > 0 && (
      <div className="wide">
        <Faults faults={faults} />
      </div>
    )
  );
}

function Section({ label, parts, scope }: { label: Label; parts: Part[]; scope: Scope }) {
  const l = useLabel();
  const faulty = countFaults(useForm().faults, scope.path, keysOf(parts)) > 0;
  const [open, setOpen] = useState(() => isUsed(scope.doc, parts));
  if (faulty && !open) setOpen(true);
  return (
    <section className="fold wide" aria-label={l(label)}>
      <button type="button" className="plain fold-head" aria-expanded={open} onClick={() => setOpen(!open)}>
        <RightOutlined aria-hidden rotate={open ? 90 : 0} /> {l(label)}
      </button>
      {open && <Grid parts={parts} scope={scope} />}
    </section>
  );
}

/** Fields that most people do not need. They start folded unless one is set or has a fault. */
export function section(label: Label, parts: Part[]): Part {
  return { keys: keysOf(parts), render: (scope) => <Section label={label} parts={parts} scope={scope} /> };
}

/** Fields of an object under one key. The key goes when the object is empty. */
export function nested(key: string, parts: Part[]): Part {
  return {
    keys: [key],
    render({ doc, path, change }) {
      const inner: Scope = {
        doc: isDoc(doc[key]) ? doc[key] : {},
        path: pathTo(path, key),
        change: (next) => change(put(doc, key, filled(next))),
      };
      return (
        <>
          <Parts parts={parts} scope={inner} />
          <OwnFaults path={inner.path} />
        </>
      );
    },
  };
}

interface VariantOptions {
  /** What it means to leave the key out. */
  byDefault?: string;
  /** Keys that several variants have, with a different meaning in each. */
  resets?: string[];
}

/** A choice that decides which fields follow. Choosing another drops the keys that only the former one has. */
export function variants(
  label: Label,
  group: ChoiceGroup,
  table: Record<string, Part[]>,
  options: VariantOptions = {},
): Part {
  const key = keyOf(label);
  return {
    keys: [key, ...keysOf(Object.values(table).flat())],
    render(scope) {
      const implied = Object.keys(table).find((name) => isUsed(scope.doc, table[name] ?? [])) ?? options.byDefault;
      const partsOf = (doc: Doc) => table[(doc[key] as string | undefined) ?? implied ?? ""] ?? [];
      const choose = (next: Doc) => {
        const kept = keysOf(partsOf(next)).filter((name) => !options.resets?.includes(name));
        scope.change(
          without(
            next,
            keysOf(partsOf(scope.doc)).filter((name) => !kept.includes(name)),
          ),
        );
      };
      return (
        <>
          <Field<string>
            label={label}
            scope={{ ...scope, change: choose }}
            control={(slot) => <ChoiceInput {...slot} group={group} byDefault={implied} />}
          />
          <Parts parts={partsOf(scope.doc)} scope={scope} />
        </>
      );
    },
  };
}

type Way = [Label, Part[]];

function Either({ label, ways, scope }: { label: Label; ways: Way[]; scope: Scope }) {
  const l = useLabel();
  const id = useId();
  const used = ways.findIndex(([, parts]) => isUsed(scope.doc, parts));
  const [picked, setPicked] = useState(Math.max(used, 0));
  const chosen = used < 0 ? picked : used;
  const parts = ways[chosen]?.[1] ?? [];
  const pick = (next: number) => {
    setPicked(next);
    scope.change(without(scope.doc, keysOf(parts)));
  };
  return (
    <>
      <div className="field">
        <span className="field-label" id={id}>
          {l(label)}
        </span>
        <Editable>
          <Radio.Group
            block
            name={id}
            aria-labelledby={id}
            optionType="button"
            value={chosen}
            options={ways.map(([name], value) => ({ value, label: l(name) }))}
            onChange={(event) => pick(event.target.value as number)}
          />
        </Editable>
      </div>
      <Parts parts={parts} scope={scope} />
    </>
  );
}

/** Sets of fields that exclude each other, where no key records the choice. */
export function either(label: Label, ...ways: Way[]): Part {
  return {
    keys: keysOf(ways.flatMap(([, parts]) => parts)),
    render: (scope) => <Either label={label} ways={ways} scope={scope} />,
  };
}

interface RowOptions {
  /** The text of the button that adds a row. */
  add: Label;
  blank?: Doc;
  ordered?: boolean;
  /** Many narrow fields to a row. */
  dense?: boolean;
}

function Rows({ label, parts, options, scope }: { label: Label; parts: Part[]; options: RowOptions; scope: Scope }) {
  const t = useT();
  const l = useLabel();
  const { readOnly, touch } = useForm();
  const key = keyOf(label);
  const path = pathTo(scope.path, key);
  const items = (scope.doc[key] ?? []) as Doc[];
  const set = (next: Doc[]) => scope.change(put(scope.doc, key, filled(next)));
  // Faults name rows by position, so they no longer apply once rows have moved.
  const arrange = (next: Doc[]) => {
    touch(path);
    set(next);
  };
  const tool = (name: string, icon: ReactNode, next: Doc[] | false) => (
    <Button
      type="text"
      size="small"
      icon={icon}
      aria-label={name}
      title={name}
      disabled={!next}
      onClick={() => next && arrange(next)}
    />
  );
  return (
    <div className="field wide">
      <span className="field-label">{l(label)}</span>
      <Hint label={label} />
      <div className="items">
        {items.map((item, i) => {
          const what = `${l(label)} ${i + 1}`;
          const others = items.toSpliced(i, 1);
          const row: Scope = { doc: item, path: `${path}[${i}]`, change: (next) => set(items.with(i, next)) };
          return (
            <div key={i} className={options.dense ? "card dense" : "card"} role="group" aria-label={what}>
              <div className="fields">
                <Parts parts={parts} scope={row} />
                <OwnFaults path={row.path} />
              </div>
              {!readOnly && (
                <div className="card-tools">
                  {tool(t("removeItem", { what }), <CloseOutlined />, others)}
                  {options.ordered && (
                    <>
                      {tool(t("moveUp", { what }), <ArrowUpOutlined />, i > 0 && others.toSpliced(i - 1, 0, item))}
                      {tool(
                        t("moveDown", { what }),
                        <ArrowDownOutlined />,
                        i < others.length && others.toSpliced(i + 1, 0, item),
                      )}
                    </>
                  )}
                </div>
              )}
            </div>
          );
        })}
        {readOnly ? (
          items.length === 0 && <span className="muted">{t("none")}</span>
        ) : (
          <Button
            type="dashed"
            icon={<PlusOutlined aria-hidden />}
            onClick={() => set([...items, options.blank ?? {}])}
          >
            {l(options.add)}
          </Button>
        )}
      </div>
      <OwnFaults path={path} />
    </div>
  );
}

/** A list of objects, each with the same fields. */
export function rows(label: Label, parts: Part[], options: RowOptions): Part {
  return {
    keys: [keyOf(label)],
    render: (scope) => <Rows label={label} parts={parts} options={options} scope={scope} />,
  };
}

/** Something to read or use beside the fields, across the whole form. */
export function aside(render: (scope: Scope) => ReactNode, keys: string[] = []): Part {
  return { keys, render: (scope) => <div className="wide">{render(scope)}</div> };
}

/** A sentence that explains the fields after it. */
export function note(label: Label): Part {
  return aside(() => <Hint label={label} />);
}
