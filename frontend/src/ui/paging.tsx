import { hashKey, keepPreviousData, type QueryKey, useQuery } from "@tanstack/react-query";
import { Button } from "antd";
import { useState } from "react";
import type { Paged } from "../api/client";
import { useWords } from "../i18n/words";

/** Reads a list one page at a time. A new key starts again at the first page. Render `pager` under the items. */
export function usePaged<Item>(key: QueryKey, read: (cursor?: string) => Promise<Paged<Item>>, rereadEvery?: number) {
  const w = useWords();
  const list = hashKey(key);
  const [trail, setTrail] = useState({ list, cursors: [] as string[] });
  const cursors = trail.list === list ? trail.cursors : [];
  const cursor = cursors.at(-1);
  const query = useQuery({
    queryKey: [...key, cursor],
    queryFn: () => read(cursor),
    placeholderData: keepPreviousData,
    refetchInterval: rereadEvery,
  });
  const next = query.isPlaceholderData ? undefined : query.data?.next;
  const pager = (cursor || next) && (
    <div className="pager">
      <Button size="small" disabled={!cursor} onClick={() => setTrail({ list, cursors: cursors.slice(0, -1) })}>
        {w("previous")}
      </Button>
      <span className="muted">{cursors.length + 1}</span>
      <Button size="small" disabled={!next} onClick={() => next && setTrail({ list, cursors: [...cursors, next] })}>
        {w("next")}
      </Button>
    </div>
  );
  return { items: query.data?.items, error: query.error, loading: query.isPending || query.isPlaceholderData, pager };
}
