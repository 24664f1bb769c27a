import type { QueryKey } from "@tanstack/react-query";
import type { ComponentProps } from "react";
import type { Paged } from "../api/client";
import { List } from "./List";
import { usePaged } from "./paging";
import { ProblemAlert } from "./ProblemAlert";

type PagedListProps<Item extends object> = Omit<ComponentProps<typeof List<Item>>, "items" | "pageSize"> & {
  queryKey: QueryKey;
  /** Milliseconds, for a list whose changes the server does not stream. */
  rereadEvery?: number;
  read: (page: { cursor?: string; limit: number }) => Promise<Paged<Item>>;
};

/** A list that the server pages. */
export function PagedList<Item extends object>({ queryKey, read, rereadEvery, ...list }: PagedListProps<Item>) {
  const { items, error, pager } = usePaged(queryKey, (cursor) => read({ cursor, limit: 50 }), rereadEvery);
  return (
    <>
      <ProblemAlert error={error} />
      {(items || !error) && <List {...list} items={items} />}
      {pager}
    </>
  );
}
