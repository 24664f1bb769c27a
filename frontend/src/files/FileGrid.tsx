import type { Schema } from "../api/client";
import { useSay } from "../i18n/say";
import { ItemHead } from "../runs/ItemHead";
import { Rows } from "../runs/Rows";
import { Panel } from "../ui/Page";
import { formatTime } from "../ui/format";
import type { FileControl } from "./FileDialog";
import { FileState } from "./FileState";
import type { File, Grid } from "./grid";
import { useT } from "./texts";

export function FileCell({ file, onOpen }: { file: File; onOpen: (id: string) => void }) {
  const t = useT();
  const say = useSay();
  const label = `${file.id}: ${t(`state.${file.state}`)}`;
  return (
    <button
      className="plain item-cell"
      aria-label={label}
      title={say(file.why) || label}
      onClick={() => onOpen(file.id)}
    >
      <FileState state={file.state}>
        {file.state === "registered"
          ? t("rowCount", { count: file.rows, rows: file.rows.toLocaleString() })
          : undefined}
      </FileState>
      <span className="muted small clip">{formatTime((file.offered ?? file).arrived_at)}</span>
    </button>
  );
}

interface Props {
  grid: Grid;
  onOpen: (id: string) => void;
  onControl: (control: FileControl) => void;
}

/** Arrivals by item and feed, with actions on every file of one item. */
export function FileGrid({ grid, onOpen, onControl }: Props) {
  const t = useT();
  const columns = [...grid.columns];
  const actions = (item: string, files: Iterable<File>) =>
    [...new Set<Schema<"FileAction">>([...files].flatMap((file) => file.actions))].map((action) => ({
      key: action,
      label: t(`do.${action}`),
      onClick: () => onControl({ action, file: `*[${item}]` }),
    }));
  return (
    <Panel className="file-grid">
      <Rows
        label={grid.list}
        items={[...grid.rows]}
        idOf={([item]) => item}
        columns={`170px repeat(${columns.length}, minmax(200px, 1fr))`}
        head={[
          grid.list,
          ...columns.map(([column, name]) => (
            <span className="clip" title={name}>
              {[column, name].filter(Boolean).join(" · ")}
            </span>
          )),
        ]}
        cells={([item, files]) => [
          <ItemHead item={item} label={t("actionsFor", { item })} actions={actions(item, files.values())} />,
          ...columns.map(([column]) => {
            const file = files.get(column);
            return file && <FileCell file={file} onOpen={onOpen} />;
          }),
        ]}
      />
    </Panel>
  );
}
