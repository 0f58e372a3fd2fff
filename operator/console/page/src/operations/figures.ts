// From readings and faults to what the drawing shows.

import { healthOfReason, type Diagnostic, type Status } from "../api";
import type { Drawing, DrawnStep, Mark } from "../graph";
import { formatNumber } from "../ui/format";
import type { Figures, Measured, RunningStep } from "./api";

export type FiguresByStep = Map<string, Figures>;

const mean = (values: number[]) => values.reduce((sum, value) => sum + value, 0) / values.length;

/** The newest levels, with the mean of all rates, so that a slow stream's rate does not jump about. */
export function smoothed(readings: Measured[]): FiguresByStep {
  const all = readings.map(({ steps }) => new Map(Object.entries(steps)));
  const steady = ([name, newest]: [string, Figures]): [string, Figures] => {
    const over = (rate: (it: Figures) => number | null | undefined) =>
      mean(all.flatMap((steps) => [steps.get(name)].flatMap((it) => (it && rate(it)) ?? [])));
    const rateOut = Object.keys(newest.rateOut).map((port) => [port, over((it) => it.rateOut[port])] as const);
    const rateIn = newest.rateIn === null ? null : over((it) => it.rateIn);
    return [name, { ...newest, rateIn, rateOut: Object.fromEntries(rateOut) }];
  };
  return new Map([...(all.at(-1) ?? [])].map(steady));
}

export function formatRate(rate: number | null | undefined): string | undefined {
  return rate == null ? undefined : `${formatNumber(rate < 10 ? Number(rate.toFixed(1)) : Math.round(rate))}/s`;
}

/** Beside `out`, the other outputs carry what a step rejects or reports. */
export function totalOut({ rateOut }: Figures): number | null {
  const all = Object.values(rateOut);
  return rateOut.out ?? (all.length ? all.reduce((sum, rate) => sum + rate) : null);
}

/** Each step after those that it reads. */
export function inFlowOrder({ steps, links }: Drawing): DrawnStep[] {
  const [byName, entered, ordered] = [new Map(steps.map((it) => [it.name, it])), new Set<string>(), [] as DrawnStep[]];
  function visit(step: DrawnStep | undefined) {
    if (!step || entered.has(step.name)) return;
    entered.add(step.name);
    for (const { from, to } of links) if (to === step.name) visit(byName.get(from));
    ordered.push(step);
  }
  steps.forEach(visit);
  return ordered;
}

/** The standbys that a step reads in place of its own stream. */
export function standbysInUse({ streams, inUse = [] }: { streams: string[]; inUse?: string[] }) {
  return inUse.filter((stream) => stream !== streams[0]);
}

/** The weightiest thing to say of each step. */
export function marksOf(
  steps: RunningStep[],
  figures: FiguresByStep,
  diagnostics: Diagnostic[],
  standbys: Status["standbys"] = [],
): Record<string, Mark> {
  const marks: [string, Mark][] = [];
  for (const { name, faults } of steps) {
    const healths = faults.map(({ reason }) => healthOfReason(reason));
    const worst = healths.find(({ tone }) => tone === "bad") ?? healths[0];
    if (worst) marks.push([name, { tone: worst.tone, note: worst.label }]);
  }
  for (const { step, severity } of diagnostics) {
    if (step && severity === "error") marks.push([step, { tone: "bad", note: "Has errors" }]);
  }
  for (const standby of standbys) {
    const others = standbysInUse(standby);
    if (others.length) marks.push([standby.step, { tone: "warning", note: `On standby: ${others.join(", ")}` }]);
  }
  for (const [name, it] of figures) {
    // A little is always on its way.
    const isBehind = it.lag !== null && it.lag > Math.max(10, 2 * (totalOut(it) ?? 0));
    const notes = [
      isBehind && `${formatNumber(it.lag ?? 0)} waiting`,
      it.deadLetters && `${formatNumber(it.deadLetters)} set aside`,
    ].filter(Boolean);
    if (notes.length) marks.push([name, { tone: "info", note: notes.join(", ") }]);
  }
  for (const { step } of diagnostics) if (step) marks.push([step, { tone: "warning", note: "Has warnings" }]);
  return Object.fromEntries(marks.reverse());
}
