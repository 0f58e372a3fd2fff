// Writes new values as people do: on one line where that is short and simple, else as a block.

import { spell, UNPRINTABLE } from "./scalars";
import { entriesOf, isMapping, type Value } from "./value";

export const WIDTH = 120;
export const newline = (indent: number) => "\n" + " ".repeat(indent);

export function inline(value: Value, inFlow = false): string {
  if (Array.isArray(value)) return `[${value.map((item) => inline(item, true)).join(", ")}]`;
  if (!isMapping(value)) return spell(value, inFlow);
  const pairs = entriesOf(value).map(([key, item]) => `${spell(key, true)}: ${inline(item, true)}`);
  return `{${pairs.join(", ")}}`;
}

export const toJson = (value: Value): string => {
  if (Array.isArray(value)) return `[${value.map(toJson).join(", ")}]`;
  if (!isMapping(value)) return typeof value === "string" ? JSON.stringify(value) : String(value);
  const pairs = entriesOf(value).map(([key, item]) => `${JSON.stringify(key)}: ${toJson(item)}`);
  return `{${pairs.join(", ")}}`;
};

/** Text of several lines that can stand under a `|` as it is. */
export const isLiteral = (value: Value): value is string =>
  typeof value === "string" &&
  value.includes("\n") &&
  !/^\s|\s\n$|[ \t]$/.test(value) &&
  !UNPRINTABLE.test(value.replace(/[\n\t]/g, ""));

function wantsBlock(value: Value): boolean {
  if (Array.isArray(value)) return value.some((item) => isMapping(item) || wantsBlock(item));
  return isMapping(value) ? entriesOf(value).some(([, item]) => wantsBlock(item)) : isLiteral(value);
}

/** The lines of a mapping or list. The first is not indented. */
function block(value: Value, indent: number): string {
  const entries = isMapping(value) ? entriesOf(value) : [value].flat().map((item) => [undefined, item] as const);
  return entries.map(([key, item]) => entry(key, item, indent)).join(newline(indent));
}

/** `key: value`, or without a key `- value`, starting at the column `indent`. */
export function entry(key: string | undefined, value: Value, indent: number): string {
  const lead = key === undefined ? "-" : `${spell(key, false)}:`;
  if (isLiteral(value)) {
    const lines = value.replace(/\n$/, "").split("\n");
    const body = lines.map((line) => (line ? newline(indent + 2) + line : "\n")).join("");
    return `${lead} |${value.endsWith("\n") ? "" : "-"}${body}`;
  }
  const line = `${lead} ${inline(value)}`;
  if (typeof value !== "object" || value === null || ["[]", "{}"].includes(inline(value))) return line;
  if (indent + line.length <= WIDTH && key !== "spec" && !wantsBlock(value)) return line;
  return lead + (key === undefined ? " " : newline(indent + 2)) + block(value, indent + 2);
}

/** A whole document. */
export const toYaml = (value: Value) => `${(typeof value === "object" && value && block(value, 0)) || inline(value)}\n`;
