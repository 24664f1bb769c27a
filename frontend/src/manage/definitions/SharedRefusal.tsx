import { Button } from "antd";
import { ApiError } from "../../api/client";
import { ProblemAlert } from "../../ui/ProblemAlert";
import { faultsOf } from "../form/Form";
import { useT } from "../texts/screens";

const sharedCode = "catalog.shared";

/** Shows a refusal. If it is about tasks that other commands use, offers to change them for those too. */
export function SharedRefusal({ error, onInsist }: { error: Error | null; onInsist: () => void }) {
  const t = useT();
  const shared =
    error instanceof ApiError && [error.problem, ...faultsOf(error)].some(({ code }) => code === sharedCode);
  return (
    error && (
      <div className="stack refusal">
        <ProblemAlert error={error} />
        {shared && (
          <div>
            <Button danger onClick={onInsist}>
              {t("changeShared")}
            </Button>
          </div>
        )}
      </div>
    )
  );
}
