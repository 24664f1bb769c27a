/** A definition, or an object inside one, as the API gives it. Forms change single keys and keep all others. */
export type Doc = Record<string, unknown>;

export function isDoc(value: unknown): value is Doc {
  return typeof value === "object" && value !== null && !Array.isArray(value);
}

/** Gives a copy with one key set. Undefined takes the key out. */
export function put(doc: Doc, key: string, value: unknown): Doc {
  return value === undefined ? without(doc, [key]) : { ...doc, [key]: value };
}

export function without(doc: Doc, keys: string[]): Doc {
  return Object.fromEntries(Object.entries(doc).filter(([key]) => !keys.includes(key)));
}

/** Turns an empty text, list or object into undefined, so that its key is left out. */
export function filled<Value extends string | object>(value: Value): Value | undefined {
  return (typeof value === "string" ? value : Object.keys(value)).length ? value : undefined;
}

/** Compares by content, in any order of keys. */
export function same(a: unknown, b: unknown): boolean {
  if (a === b) return true;
  if (Array.isArray(a) && Array.isArray(b)) return a.length === b.length && a.every((item, i) => same(item, b[i]));
  return isDoc(a) && isDoc(b) && Object.keys({ ...a, ...b }).every((key) => same(a[key], b[key]));
}

/** Joins a key to a fault's path, such as tasks[2].retry. */
export function pathTo(path: string, key: string): string {
  return path ? `${path}.${key}` : key;
}

export function isWithin(field: string | undefined, path: string): boolean {
  return field !== undefined && (field === path || field.startsWith(`${path}.`) || field.startsWith(`${path}[`));
}

/** Indexes a command's tasks by id. Gives undefined for any other value. */
function byId(list: unknown): Map<unknown, unknown> | undefined {
  if (!Array.isArray(list) || !list.every(isDoc)) return undefined;
  const entries = new Map(list.map((item) => [item.use ?? item.id, item]));
  return entries.has(undefined) ? undefined : entries;
}

/** Repeats the edits that led from `base` to `mine` on `theirs`. Where both changed one value, mine counts. */
export function rebase(base: unknown, mine: unknown, theirs: unknown): unknown {
  if (same(base, mine)) return theirs;
  if (isDoc(base) && isDoc(mine) && isDoc(theirs)) {
    const keys = Object.keys({ ...theirs, ...mine });
    return keys.reduce<Doc>((doc, key) => put(doc, key, rebase(base[key], mine[key], theirs[key])), {});
  }
  const [was, my, their] = [base, mine, theirs].map((list) => byId(list ?? []));
  if (!was || !my || !their) return mine;
  const ids = [...new Set([...their.keys(), ...my.keys()])];
  return mine && ids.map((id) => rebase(was.get(id), my.get(id), their.get(id))).filter(isDoc);
}
