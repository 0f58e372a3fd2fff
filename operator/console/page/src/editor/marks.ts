import type { Drawing, Mark } from "../graph";
import { farEnd, whyNone } from "./ends";
import type { Connection, DraftDiagnostic } from "./planning";
import type { Held } from "./useConnecting";

export const toneOf = ({ severity, unfinished }: DraftDiagnostic) =>
  unfinished ? "info" : severity === "error" ? "bad" : "warning";

const GRAVITY = ["warning", "info", "bad"];

/** Each step's gravest problem. */
export function problemMarks(diagnostics: DraftDiagnostic[]): Record<string, Mark> {
  const gravestLast = diagnostics.toReversed().sort((a, b) => GRAVITY.indexOf(toneOf(a)) - GRAVITY.indexOf(toneOf(b)));
  return Object.fromEntries(gravestLast.map((it) => [it.step ?? "", { tone: toneOf(it), note: it.message }]));
}

/** For each step, whether the held end fits there. */
export function fitMarks(drawing: Drawing, held: Held, verdicts: Connection[]): Record<string, Mark> {
  const marks = drawing.steps.map(({ name }): [string, Mark] => {
    if (name === held.step) return [name, { tone: "accent", note: "Connecting from here" }];
    const there = verdicts.filter((it) => farEnd(held.end, it).step === name);
    const fitting = there.filter(({ fits }) => fits).map((it) => farEnd(held.end, it).port);
    if (fitting.length > 0) return [name, { tone: "good", note: "Fits here", fitting }];
    return [name, { tone: "neutral", note: there[0]?.reason ?? whyNone(drawing, held.end, name), fitting }];
  });
  return Object.fromEntries(marks);
}
