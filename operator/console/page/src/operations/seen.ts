// The events that a page has seen pass, and how they make a table.

import type { Field } from "../forms/description";
import { getIn } from "../manifest/value";
import type { Passed } from "./api";

export const KEPT = 50;
export const NOTHING: Passed = { events: [], skipped: 0 };
const EVENT_TIME = "Event time";

/** Newest first. */
export function withPassed(seen: Passed, passed: Passed): Passed {
  const events = [...passed.events.toReversed(), ...seen.events].slice(0, KEPT);
  // One of several pods may have gone, while the others go on.
  const listening = passed.events.length && seen.listening !== "refused" ? "yes" : seen.listening;
  return { ...seen, listening, ...passed, events, skipped: seen.skipped + passed.skipped };
}

/** Each field that holds values, with the way to it. */
const leavesOf = (fields: Field[], above: string[] = []): [string[], Field][] =>
  fields.flatMap((field) => {
    const path = [...above, field.name];
    return field.fields?.length ? leavesOf(field.fields, path) : [[path, field]];
  });

/** A value inside an object gets a column of its own, so that it can show its unit. */
export function flattened({ time, event }: Passed["events"][number], fields: Field[]): Record<string, unknown> {
  const leaves = leavesOf(fields);
  const declared = leaves.map(([path]) => [path.join("."), getIn(event, path)] as const);
  const others = Object.entries(event).filter(([name]) => !fields.some((field) => field.name === name));
  const hasTime = leaves.some(([path, { type }]) => type === "timestamp" && typeof getIn(event, path) === "string");
  const all = [...(hasTime ? [] : [[EVENT_TIME, time] as const]), ...declared, ...others];
  return Object.fromEntries(all.filter(([, value]) => value !== undefined));
}

/** Those that some row has, in the order of the fields. */
export function columnsOf(rows: Record<string, unknown>[], fields: Field[]): { name: string; unit?: string }[] {
  const units = new Map(leavesOf(fields).map(([path, field]) => [path.join("."), (field.items ?? field).unit]));
  const present = new Set(rows.flatMap(Object.keys));
  const names = [...new Set([EVENT_TIME, ...units.keys(), ...present])].filter((name) => present.has(name));
  return names.map((name) => ({ name, unit: units.get(name) }));
}
