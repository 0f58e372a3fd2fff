// The settings of a step with separate inputs name its sources, so they must follow when one is renamed.

import type { Parameter } from "../forms/description";
import { parseSource, specOf, stepsOf, type Elements } from "../graph/wiring";
import { entriesOf, isMapping, withValue, type Mapping, type Value } from "../manifest";

const GROUPS = ["sequence", "allOf", "anyOf", "not"];

const mapEntries = (value: Mapping, change: (key: string, item: Value) => [string, Value]): Mapping =>
  Object.fromEntries(entriesOf(value).map(([key, item]) => change(key, item)));

export function renameMentions(pipeline: Mapping, elements: Elements, name: string, to: string): Mapping {
  const follow = (source: string) => (parseSource(source).step === name ? to + source.slice(name.length) : source);

  /** A part that went by its source's name keeps that name, for the sake of conditions and later steps. */
  function inPattern(value: Value): Value {
    if (Array.isArray(value)) return value.map(inPattern);
    const part = typeof value === "string" ? { event: value } : value;
    if (!isMapping(part)) return value;
    if (typeof part.event !== "string")
      return mapEntries(part, (key, item) => [key, GROUPS.includes(key) ? inPattern(item) : item]);
    if (follow(part.event) === part.event) return value;
    return { ...part, event: follow(part.event), as: part.as ?? part.event.replace(/[-.]/g, "_") };
  }

  function inKey(value: Value): Value {
    if (Array.isArray(value)) return value.map(inKey);
    return isMapping(value) ? mapEntries(value, (source, field) => [follow(source), field]) : value;
  }

  const inSetting = (value: Value, parameter?: Parameter) =>
    parameter?.type === "pattern" ? inPattern(value) : parameter?.type === "key" ? inKey(value) : value;

  const steps = stepsOf(pipeline).map((step) => {
    const spec = specOf(step, elements);
    if (!isMapping(step) || !isMapping(step.with) || !spec?.inputs?.[0]?.separate) return step;
    const described = (key: string) => spec.parameters?.find((it) => it.name === key);
    return { ...step, with: mapEntries(step.with, (key, value) => [key, inSetting(value, described(key))]) };
  });
  return withValue(pipeline, ["spec", "steps"], steps) as Mapping;
}
