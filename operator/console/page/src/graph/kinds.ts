import type { ElementSpec } from "../forms/description";
import { getIn, textOf } from "../manifest/value";

/** The kinds of agent in an event processing network, each with its name for people. */
export const KINDS = {
  input: "Streams",
  filter: "Filter",
  translate: "Change",
  enrich: "Add information",
  aggregate: "Summarise",
  pattern: "Detect",
  split: "Split",
  compose: "Combine",
  output: "Show, send or store",
} as const;

export type AgentKind = keyof typeof KINDS;

/** The server tells each element's kind, in its catalog. */
export const agentKind = (spec: ElementSpec | undefined): AgentKind => spec?.kind ?? "translate";

/** The kind that a step states for itself. */
export function statedKind(step: unknown): AgentKind | undefined {
  const kind = textOf(getIn(step, ["kind"])) ?? "";
  return Object.hasOwn(KINDS, kind) ? (kind as AgentKind) : undefined;
}

/** A step's kind, if that is all there is to say what it does. */
export const sketchedKind = (step: unknown) =>
  (getIn(step, ["stream"]) ?? getIn(step, ["element"])) === undefined ? statedKind(step) : undefined;
