import { Table, type TableColumnsType } from "antd";
import type { ReactNode } from "react";
import { Blank } from "./Blank";
import { Loading } from "./Loading";

export type Columns<Item> = TableColumnsType<Item>;

interface ListProps<Item> {
  /** Undefined while they load. */
  items: Item[] | undefined;
  columns: Columns<Item>;
  /** Without it, rows are told apart by their place. */
  rowKey?: (item: Item) => string | number;
  empty: ReactNode;
  /** Pages a list that came whole. */
  pageSize?: number;
}

export function List<Item extends object>({ items, columns, rowKey, empty, pageSize }: ListProps<Item>) {
  if (!items) return <Loading />;
  if (!items.length) return <Blank text={empty} />;
  return (
    <Table
      className="list"
      size="small"
      rowHoverable={false}
      dataSource={items}
      columns={columns}
      rowKey={rowKey ?? ((item) => items.indexOf(item))}
      pagination={pageSize ? { pageSize, hideOnSinglePage: true, showSizeChanger: false } : false}
    />
  );
}
