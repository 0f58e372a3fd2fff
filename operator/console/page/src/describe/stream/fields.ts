// Edits to a stream's fields that touch more than one place.

import { entriesOf, getIn, isMapping, listOf, textOf, type Path, type Value } from "../../manifest";
import type { Edit } from "../form/draft";

export const FIELDS = ["spec", "fields"];
export const KEY = ["spec", "key"];
export const TIME = ["spec", "time", "field"];

export const TYPES = {
  float: "Number",
  integer: "Whole number",
  string: "Text",
  boolean: "Yes or no",
  timestamp: "Date and time",
  object: "Group of fields",
  list: "List",
};

export const isNumber = (type: unknown) => type === "float" || type === "integer";

/** The keys that the form shows only for some types. */
const OWN_KEYS: Record<string, string[]> = {
  float: ["unit", "difference", "range", "quality", "oneOf"],
  integer: ["unit", "difference", "range", "quality", "oneOf"],
  string: ["oneOf"],
  timestamp: ["encoding", "timezone", "pattern"],
  object: ["fields"],
  list: ["items"],
};

export interface Placed {
  at: Path;
  /** With the names of the groups that it is in. */
  name: string;
  type: string;
  depth: number;
}

/** Every field, each group before what is in it. */
export function placed(fields: Value | undefined, at: Path = FIELDS, above = "", depth = 0): Placed[] {
  return listOf(fields).flatMap((field, index) => {
    const name = above + (textOf(getIn(field, ["name"])) ?? "");
    const own = { at: [...at, index], name, type: textOf(getIn(field, ["type"])) ?? "", depth };
    return [own, ...placed(getIn(field, ["fields"]), [...own.at, "fields"], `${name}.`, depth + 1)];
  });
}

/** The field with another type, without what the form would then hide. */
export function retyped(field: Value | undefined, type: string): Value {
  const isOwn = (key: string, of: unknown) => OWN_KEYS[textOf(of) ?? ""]?.includes(key);
  const before = getIn(field, ["type"]);
  const kept = entriesOf(isMapping(field) ? field : {}).filter(([key]) => !isOwn(key, before) || isOwn(key, type));
  const start = type === "object" ? { fields: [{ name: "field", type: "float" }] } : {};
  return { ...Object.fromEntries(kept), type, ...start, ...(type === "list" ? { items: { type: "float" } } : {}) };
}

/** Has the key and the time follow a field that gets another full name, or with none is removed. */
export function following(spec: Value | undefined, from: string, to: string | undefined): Edit[] {
  // While a name is typed it may pass through that of another field, whose part in the key must stay.
  if (placed(getIn(spec, ["fields"])).filter(({ name }) => name === from).length > 1) return [];
  const moved = (name: Value | undefined) => {
    const isAffected = typeof name === "string" && (name === from || name.startsWith(`${from}.`));
    return !isAffected ? name : to === undefined ? undefined : to + name.slice(from.length);
  };
  const key = listOf(getIn(spec, ["key"]));
  const after = key.map(moved).filter((name) => name !== undefined);
  const time = getIn(spec, ["time", "field"]);
  return [
    ...(key.length > 0 ? [[KEY, after.length > 0 ? after : undefined] as const] : []),
    ...(time === undefined ? [] : [[TIME, moved(time)] as const]),
  ];
}

/** The sample's fields that the stream has under no spelling. */
export function lacking(own: Value[], sampled: Value[]): Value[] {
  const plain = (name: Value | undefined) => (textOf(name) ?? "").toLowerCase().replace(/[\s_.-]/g, "");
  const former = own.map((field) => getIn(field, ["was", "name"]));
  const names = new Set([...placed(own).map(({ name }) => name), ...former].map(plain));
  return sampled.filter((field) => !names.has(plain(getIn(field, ["name"]))));
}
