import { ApiError, hasStatus, type Schema } from "../../api/client";
import { apply, asFile } from "../definitions/requests";
import { type Doc, isWithin } from "../form/doc";
import { faultsOf } from "../form/Form";

/** Has the server check a command without saving it. Fields are made relative to the command. */
async function faultsIn(command: Doc): Promise<Schema<"Fault">[]> {
  const content = JSON.stringify(asFile("commands", { ...command, id: command.id ?? "unnamed" }));
  try {
    await apply({ files: [{ name: "command.json", content }], dry_run: true, shared: true });
    return [];
  } catch (error) {
    if (!hasStatus(error, 400) || faultsOf(error).length === 0) throw error;
    return faultsOf(error).map(({ code, text, values, field }) => ({
      code,
      text,
      values,
      field: field?.replace(/^commands\[0\]\.?/, ""),
    }));
  }
}

/** Throws the faults that an edit would bring, and those under `path`. Others that were there do not stand in its way. */
export async function checkEdit(before: Doc, after: Doc, path?: string): Promise<void> {
  const found = await faultsIn(after);
  if (found.length === 0) return;
  const known = new Set((await faultsIn(before)).map((fault) => `${fault.field} ${fault.text}`));
  const errors = found.filter(
    (fault) => (path && isWithin(fault.field, path)) || !known.has(`${fault.field} ${fault.text}`),
  );
  const [first] = errors;
  if (!first) return;
  throw new ApiError({
    type: "about:blank",
    title: "",
    status: 400,
    detail: first.text,
    code: first.code,
    values: first.values,
    errors,
  });
}
