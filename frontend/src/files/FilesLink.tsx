import { Link } from "react-router";
import type { Schema } from "../api/client";
import { useT } from "./texts";

const aboutFiles = ["wait.file", "wait.files", "task.file_waived"];

/** Leads from a task's reason to the files that it names. */
export function FilesLink({ date, why }: { date: string; why: Schema<"Message"> }) {
  const t = useT();
  const file = why.values?.file;
  if (!aboutFiles.includes(why.code)) return null;
  return <Link to={`/files?${new URLSearchParams({ date, ...(file && { file }) })}`}>{t("showFiles")}</Link>;
}
