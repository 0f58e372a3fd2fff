// Which values a parameter's own control can show. Any other is shown as YAML, so that nothing is lost.

import { entriesOf, getIn, isMapping, type Value } from "../manifest";
import type { Parameter } from "./description";
import { itemsOf } from "./slots";

/** How a setting gets its value. */
export type Way = "value" | "field" | "fact" | "yaml";

const isScalar = (value: Value) => typeof value !== "object";
const isText = (value: Value | undefined) => typeof value === "string";

function hasOnlyTexts(value: Value | undefined, keys: readonly string[]) {
  return isMapping(value) && entriesOf(value).every(([key, item]) => keys.includes(key) && isText(item));
}

export const isList = ({ many, anyOf, type }: Parameter) => Boolean(many || anyOf || type === "key");

/** A list whose items are ticked, and not filled in one by one. */
export const isTicked = (it: Parameter) => Boolean(it.anyOf || (it.many && (it.type === "field" || it.instanceOf)));

function fitsOne(parameter: Parameter, value: Value, inputs: readonly string[]): boolean {
  if (parameter.instanceOf && isMapping(value)) return hasOnlyTexts(value, ["allOf"]) && "allOf" in value;
  switch (parameter.type) {
    case "record":
      return isMapping(value);
    case "secret":
      return hasOnlyTexts(value, ["name", "key"]);
    case "key":
      return isText(value) || hasOnlyTexts(value, inputs);
    case "pattern":
      return true;
    case "boolean":
      return typeof value === "boolean";
    default:
      return isScalar(value);
  }
}

export function wayOf(parameter: Parameter, value: Value | undefined, inputs: readonly string[]): Way | undefined {
  if (value == null) return undefined;
  if (isMapping(value) && entriesOf(value).length === 1) {
    if (hasOnlyTexts(getIn(value, ["knowledge"]), ["instance", "property"])) return "fact";
    if (parameter.unitOf && !isList(parameter) && isText(getIn(value, ["field"]))) return "field";
  }
  // Each item of any other list is a setting of its own.
  if (isList(parameter) && !isTicked(parameter) && parameter.type !== "key") return "value";
  const items = isList(parameter) ? itemsOf(value) : [value];
  return items.every((item) => fitsOne(parameter, item, inputs)) ? "value" : "yaml";
}
