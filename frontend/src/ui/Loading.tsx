import { LoadingOutlined } from "@ant-design/icons";
import { useWords } from "../i18n/words";

export function Loading() {
  const w = useWords();
  return (
    <div className="blank loading">
      <LoadingOutlined aria-label={w("loading")} />
    </div>
  );
}
