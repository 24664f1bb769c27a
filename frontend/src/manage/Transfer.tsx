import { DownloadOutlined, InboxOutlined } from "@ant-design/icons";
import { useMutation } from "@tanstack/react-query";
import { Alert, Button, Tag, Upload } from "antd";
import { useState } from "react";
import { Link } from "react-router";
import { api, apiBase, type Schema, unwrap } from "../api/client";
import { useCan } from "../shell/session";
import { Page, Panel } from "../ui/Page";
import { ProblemAlert } from "../ui/ProblemAlert";
import { pageOf } from "./definitions/requests";
import { Review } from "./definitions/Review";
import type { Doc } from "./form/doc";
import { Grid } from "./form/Form";
import { section } from "./form/groups";
import { pairs } from "./form/lists";
import { useT } from "./texts/screens";

const jciOptions = [section("section.jci", [pairs("jci.connections")])];

/** The file goes up as it was saved: the server works out its character set. */
function sourceOf(file: File): Promise<Schema<"SourceFile">> {
  return new Promise((resolve, reject) => {
    const reader = new FileReader();
    reader.onload = () => resolve({ name: file.name, bytes: (reader.result as string).split("base64,")[1] ?? "" });
    reader.onerror = () => reject(new Error(`${file.name}: ${reader.error?.message}`));
    reader.readAsDataURL(file);
  });
}

function download(name: string, content: string) {
  const href = URL.createObjectURL(new Blob([content], { type: "text/plain" }));
  Object.assign(document.createElement("a"), { href, download: name }).click();
  URL.revokeObjectURL(href);
}

function Import() {
  const t = useT();
  const [files, setFiles] = useState<Schema<"SourceFile">[]>([]);
  const [options, setOptions] = useState<Doc>({});
  const [reviewing, setReviewing] = useState(false);
  const [done, setDone] = useState<Schema<"ApplyResult">>();
  const request = { ...options, files };
  const convert = useMutation({
    mutationFn: () => unwrap(api.POST("/definitions/import/jci", { body: request })),
    onSuccess: ({ content }) => download("imported.yaml", content),
  });
  const restart = () => {
    setReviewing(false);
    setDone(undefined);
    convert.reset();
  };
  const reading = useMutation({
    mutationFn: sourceOf,
    onSuccess(source) {
      restart();
      setFiles((others) => [...others.filter(({ name }) => name !== source.name), source]);
    },
  });
  const drop = (name: string) => {
    restart();
    setFiles(files.filter((file) => file.name !== name));
  };
  const take = (file: File) => {
    reading.mutate(file);
    return Upload.LIST_IGNORE;
  };
  const changeOptions = (next: Doc) => {
    restart();
    setOptions(next);
  };
  const applied = (result: Schema<"ApplyResult">) => {
    setDone(result);
    setReviewing(false);
    setFiles([]);
  };
  return (
    <Panel title={t("import")}>
      <div className="stack padded">
        <Upload.Dragger multiple showUploadList={false} beforeUpload={take}>
          <InboxOutlined aria-hidden className="drop-icon" />
          <p>{t("dropFiles")}</p>
          <p className="muted small">{t("importNote")}</p>
        </Upload.Dragger>
        {files.length > 0 && (
          <>
            <div className="row">
              {files.map(({ name }) => (
                <Tag key={name} closable onClose={() => drop(name)}>
                  {name}
                </Tag>
              ))}
            </div>
            <Grid parts={jciOptions} scope={{ doc: options, path: "", change: changeOptions }} />
            {reviewing ? (
              <Review request={request} onApplied={applied} />
            ) : (
              <div className="row">
                <Button type="primary" onClick={() => setReviewing(true)}>
                  {t("review")}
                </Button>
                <Button loading={convert.isPending} onClick={() => convert.mutate()}>
                  {t("convertJci")}
                </Button>
              </div>
            )}
          </>
        )}
        <ProblemAlert error={reading.error ?? convert.error} />
        {done && (
          <Alert
            type="success"
            showIcon
            title={t("imported", { count: done.changes.length })}
            description={
              <div className="row">
                {done.commands.slice(0, 20).map((id) => (
                  <Link key={id} to={pageOf("commands", id)}>
                    {id}
                  </Link>
                ))}
              </div>
            }
          />
        )}
      </div>
    </Panel>
  );
}

/** Brings definition files and JCI files in, and writes definitions out. */
export function Component() {
  const t = useT();
  const canEdit = useCan("editor");
  return (
    <Page title={t("transfer")}>
      {canEdit && <Import />}
      <Panel title={t("export")}>
        <div className="stack padded">
          <span className="muted">{t("exportNote")}</span>
          <div className="row">
            {["yaml", "json"].map((format) => (
              <Button
                key={format}
                icon={<DownloadOutlined aria-hidden />}
                href={`${apiBase}/definitions/export?format=${format}`}
                download={`daybreak.${format}`}
              >
                {format.toUpperCase()}
              </Button>
            ))}
          </div>
        </div>
      </Panel>
    </Page>
  );
}
