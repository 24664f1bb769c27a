import type { Kind } from "../definitions/kind";
import { rows } from "../form/groups";
import { reference } from "../form/references";
import { date, number, text, toggle } from "../form/scalars";

const required = { required: true };

export const settings: Kind = {
  name: "settings",
  role: "admin",
  tabs: [
    [
      "tab.settings",
      [
        number("runner.max_parallel"),
        number("log_limit_mb"),
        text("stop_grace"),
        text("rescan"),
        text("settle"),
        text("session_length"),
        reference("default_channel", "channels"),
        text("public_url", { example: "https://daybreak.example.com" }),
        toggle("alarm_sound"),
        toggle("alarm_desktop"),
      ],
    ],
    [
      "tab.periods",
      [rows("periods", [text("no", required), date("start", required), date("end", required)], { add: "add.period" })],
    ],
  ],
  // A setting that is left out stays as it is, so one that was cleared must be sent as empty.
  toBody: (doc) => ({
    default_channel: "",
    public_url: "",
    alarm_sound: false,
    alarm_desktop: false,
    periods: [],
    ...doc,
  }),
};
