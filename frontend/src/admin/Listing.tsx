import { Table, type TableColumnsType } from "antd";
import type { ReactNode } from "react";
import { Blank } from "../ui/Blank";
import { Panel } from "../ui/Page";
import type { usePaged } from "../ui/paging";
import { ProblemAlert } from "../ui/ProblemAlert";

interface ListingProps<Item> {
  page: ReturnType<typeof usePaged<Item>>;
  rowKey: keyof Item;
  columns: TableColumnsType<Item>;
  empty: string;
  filters?: ReactNode;
}

/** One page of users, tokens or audit records. */
export function Listing<Item extends object>({ page, rowKey, columns, empty, filters }: ListingProps<Item>) {
  return (
    <>
      <ProblemAlert error={page.error} />
      <Panel extra={filters}>
        <Table<Item>
          size="middle"
          className="definitions"
          rowKey={rowKey}
          columns={columns}
          dataSource={page.items}
          loading={page.loading && !page.items}
          pagination={false}
          scroll={{ x: 640 }}
          locale={{ emptyText: page.items ? <Blank text={empty} /> : " " }}
        />
        {page.pager}
      </Panel>
    </>
  );
}
