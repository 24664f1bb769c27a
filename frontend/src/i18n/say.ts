import { useCallback } from "react";
import type { Schema } from "../api/client";
import { i18n, type Language, useLanguage } from ".";

/**
 * Puts a server's message in a language, or leaves it in English if its code is unknown. A value NAME may be a message
 * itself, whose code and values then come as `NAME.code` and `NAME.key`.
 */
export function translate({ code, text, values = {} }: Schema<"Message">, lng: Language): string {
  if (!i18n.exists(code, { ns: "server", lng })) return text;
  const entries = Object.entries(values);
  const said = entries.map(([name, value]): [string, string] => {
    const inner = values[`${name}.code`];
    if (inner) {
      const own = entries.filter(([key]) => key.startsWith(`${name}.`));
      const values = Object.fromEntries(own.map(([key, value]) => [key.slice(name.length + 1), value]));
      return [name, translate({ code: inner, text: value, values }, lng)];
    }
    // States and roles come as the API's words, which the screens already translate.
    const word = `${name}.${value}`;
    return [name, i18n.exists(word, { ns: "words", lng }) ? i18n.t(word, { ns: "words", lng }) : value];
  });
  return i18n.t(code, { ns: "server", lng, replace: Object.fromEntries(said) });
}

/** Gives a function that puts a server's message in the user's language. */
export function useSay() {
  const language = useLanguage();
  return useCallback(
    (message: Schema<"Message"> | undefined) => (message ? translate(message, language) : ""),
    [language],
  );
}
