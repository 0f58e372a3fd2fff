import type { ElementSpec } from "../forms/description";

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

const CATEGORIES = new Map<string | undefined, AgentKind>([
  ["filter", "filter"],
  ["translate", "translate"],
  ["enrich", "enrich"],
  ["aggregate", "aggregate"],
  ["detect", "pattern"],
  ["split", "split"],
  ["combine", "compose"],
  ["merge", "compose"],
]);

/** An element's kind: what its category says, or else what its ports and state show. */
export function agentKind(spec: ElementSpec | undefined): AgentKind {
  if (!spec) return "translate";
  if (spec.role !== "processor") return spec.role === "source" ? "input" : "output";
  const stated = CATEGORIES.get(spec.category);
  if (stated) return stated;
  const { inputs = [], outputs = [] } = spec;
  const strategy = outputs[0]?.strategy;
  if (inputs.length > 1 || inputs[0]?.many) return "compose";
  if (outputs.length > 2 || outputs.some((output) => output.forEach)) return "split";
  if (spec.state) return strategy === "fixed" || strategy === "custom" ? "aggregate" : "pattern";
  return strategy === "keep" ? "filter" : strategy === "append" ? "enrich" : "translate";
}
