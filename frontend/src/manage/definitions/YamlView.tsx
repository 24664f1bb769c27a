import { Button, Input } from "antd";
import { useMemo, useState } from "react";
import { stringify } from "yaml";
import type { Schema } from "../../api/client";
import { useWords } from "../../i18n/words";
import type { Doc } from "../form/doc";
import { useForm } from "../form/Form";
import { useT } from "../texts/screens";
import { asFile, type Listed } from "./requests";
import { Review } from "./Review";

interface YamlProps {
  kind: Listed;
  doc: Doc;
  /** The text, once it has been edited. */
  typed: string | undefined;
  onType: (text: string | undefined) => void;
  /** Someone else has saved since, which must be settled first. */
  outdated: boolean;
  onApplied: (result: Schema<"ApplyResult">) => unknown;
  onCancel: () => void;
}

/** The definition as a file. The server reads the text, so it means here what it means to `daybreak apply`. */
export default function YamlView({ kind, doc, typed, onType, outdated, onApplied, onCancel }: YamlProps) {
  const t = useT();
  const w = useWords();
  const { readOnly } = useForm();
  const [reviewing, setReviewing] = useState(false);
  const written = useMemo(
    () => stringify(asFile(kind, doc), { lineWidth: 0, aliasDuplicateObjects: false }),
    [kind, doc],
  );
  const content = typed ?? written;
  return (
    <div className="stack">
      <Input.TextArea
        className="mono-input yaml"
        aria-label="YAML"
        rows={Math.min(Math.max(content.split("\n", 24).length, 8), reviewing ? 10 : 24)}
        wrap="off"
        spellCheck={false}
        readOnly={readOnly}
        value={content}
        onChange={(event) => {
          setReviewing(false);
          onType(event.target.value === written ? undefined : event.target.value);
        }}
      />
      {reviewing && !outdated ? (
        <Review
          request={{ files: [{ name: `${kind}.yaml`, content }] }}
          onApplied={async (result) => {
            await onApplied(result);
            setReviewing(false);
          }}
        >
          <Button onClick={() => setReviewing(false)}>{t("keepEditing")}</Button>
        </Review>
      ) : (
        !readOnly && (
          <div className="row">
            <Button type="primary" disabled={outdated} onClick={() => setReviewing(true)}>
              {t("review")}
            </Button>
            <Button onClick={onCancel}>{w("cancel")}</Button>
            {typed !== undefined && <span className="muted">{t("yamlLocksForms")}</span>}
          </div>
        )
      )}
    </div>
  );
}
