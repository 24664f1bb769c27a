import { BulbOutlined } from "@ant-design/icons";
import type { Schema } from "../api/client";
import { useSay } from "../i18n/say";
import { useWords } from "../i18n/words";

/** An error with the tool's own code, and the server's advice on it. */
export function Failure({ error }: { error: Schema<"Failure"> }) {
  const w = useWords();
  const say = useSay();
  const text = say(error);
  return (
    <div className="failure">
      <div className="prose">
        {error.error_code && !text.includes(error.error_code) && <code>{error.error_code} </code>}
        {text}
      </div>
      {error.advice && (
        <div className="advice">
          <BulbOutlined aria-label={w("advice")} /> {say(error.advice)}
        </div>
      )}
    </div>
  );
}
