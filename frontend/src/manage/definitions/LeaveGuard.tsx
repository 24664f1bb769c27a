import { Modal } from "antd";
import { useBeforeUnload, useBlocker } from "react-router";
import { useT } from "../texts/screens";

/** Options for a navigation that follows a save, a delete or a cancel, and so needs no question. */
export const settled = { state: "settled" };

/** Asks before unsaved edits are left behind. */
export function LeaveGuard({ dirty }: { dirty: boolean }) {
  const t = useT();
  const blocker = useBlocker(({ currentLocation: from, nextLocation: to, historyAction }) => {
    const stays = from.pathname === to.pathname && (from.search === "?new") === (to.search === "?new");
    return dirty && !stays && (to.state !== settled.state || String(historyAction) === "POP");
  });
  useBeforeUnload((event) => dirty && event.preventDefault());
  return (
    <Modal
      open={blocker.state === "blocked"}
      title={t("discardEdits")}
      okText={t("discard")}
      okButtonProps={{ danger: true }}
      cancelText={t("keepEditing")}
      onOk={() => blocker.proceed?.()}
      onCancel={() => blocker.reset?.()}
    />
  );
}
