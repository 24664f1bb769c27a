import { useCallback } from "react";
import type { Schema } from "../api/client";
import { i18n, useLanguage } from ".";

/** Gives a function that puts a server's message in the user's language, or leaves it in English if it is unknown. */
export function useSay() {
  const lng = useLanguage();
  return useCallback(
    (message: Schema<"Message"> | undefined): string => {
      if (!message) return "";
      if (!i18n.exists(message.code, { ns: "server", lng })) return message.text;
      const replace = { ...message.values };
      // States and roles come as the API's words, which the screens already translate.
      for (const name of ["state", "role"]) {
        const value = replace[name];
        if (value) replace[name] = i18n.t(`${name}.${value}`, { ns: "words", lng, defaultValue: value });
      }
      return i18n.t(message.code, { ns: "server", lng, replace });
    },
    [lng],
  );
}
