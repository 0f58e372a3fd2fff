// How a manifest says which step reads which.

import type { ElementSpec } from "../forms/description";
import { getIn, isMapping, listOf, textOf, type Mapping } from "../manifest/value";
import { sketchedKind } from "./kinds";

export type Elements = ReadonlyMap<string, ElementSpec> | Readonly<Record<string, ElementSpec>>;

export const OUT = "out";
/** Stands in `from` for an input that is not connected yet. Leaving it out would read the step above. */
export const OPEN = "?";

export interface Source {
  step: string;
  port: string;
}

export function parseSource(reference: string): Source {
  const [step = "", ...port] = reference.split(".");
  return { step, port: port.join(".") || OUT };
}

export const spellSource = ({ step, port }: Source) => (port === OUT ? step : `${step}.${port}`);

/** A sketched step without a name goes by its label. */
export const nameOf = (step: unknown) =>
  textOf(getIn(step, ["name"])) ?? (sketchedKind(step) && textOf(getIn(step, ["label"]))) ?? sketchedKind(step) ?? "";
export const stepsOf = (pipeline: unknown) => listOf(getIn(pipeline, ["spec", "steps"]));
export const exportsOf = (pipeline: unknown) => listOf(getIn(pipeline, ["spec", "exports"])).filter(isMapping);

/** What the step at this place reads unless it says otherwise: the one above it, or else the query's results. */
export const aboveOf = (pipeline: unknown, steps: unknown[], at: number): unknown =>
  steps[at - 1] ?? (getIn(pipeline, ["spec", "query"]) ? { name: "query" } : undefined);

export function specOf(step: unknown, elements: Elements): ElementSpec | undefined {
  const name = textOf(getIn(step, ["element"])) ?? "";
  return elements instanceof Map ? elements.get(name) : (getIn(elements, [name]) as ElementSpec | undefined);
}

/** What a step reads, with a `from` that is left out made explicit. */
export function readsOf(step: Mapping, above: unknown, elements: Elements): string[] {
  const from = listOf(step.from).map(String);
  const isSource =
    step.element === undefined
      ? (sketchedKind(step) ?? "input") === "input"
      : specOf(step, elements)?.role === "source";
  if (from.length > 0 || isSource) return from;
  const isBelowSink = specOf(above, elements)?.role === "sink" || sketchedKind(above) === "output";
  return [nameOf(above) && !isBelowSink ? nameOf(above) : OPEN];
}
