import { expect, test } from "vitest";
import { i18n } from ".";
import { translate } from "./say";
import "./words";

i18n.addResourceBundle("zh", "server", {
  "test.failed": "{task} 失败：{error}",
  "test.exit": "退出码 {exit}",
  "test.state": "状态为{state}",
});

test("an unknown code keeps the server's English", () => {
  expect(translate({ code: "test.new", text: "something new" }, "zh")).toBe("something new");
});

test("values stay text, whatever they hold", () => {
  const values = { task: "{error} $t(test.exit) $&", error: "<b>{task}</b>" };
  expect(translate({ code: "test.failed", text: "", values }, "zh")).toBe(`${values.task} 失败：${values.error}`);
});

test("a message inside a message is translated too", () => {
  const values = { task: "load", error: "exit code 3", "error.code": "test.exit", "error.exit": "3" };
  expect(translate({ code: "test.failed", text: "", values }, "zh")).toBe("load 失败：退出码 3");
});

test("a state is given in the screens' own word", () => {
  expect(translate({ code: "test.state", text: "", values: { state: "held" } }, "zh")).toBe("状态为已挂起");
});
