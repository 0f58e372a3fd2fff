import { expect, test } from "vitest";

import type { Figures } from "./api";
import { formatRate, marksOf, smoothed } from "./figures";

const figures = (more: Partial<Figures>): Figures => ({
  rateIn: null,
  rateOut: {},
  lag: null,
  deadLetters: 0,
  ...more,
});

test("rates are the mean of the readings that have the step, and levels are the newest", () => {
  const readings = [{ s: figures({ rateOut: { out: 0 }, lag: 9 }), gone: figures({}) }, {}];
  const all = [...readings, { s: figures({ rateOut: { out: 3 }, lag: 1 }) }] as Record<string, Figures>[];
  expect([...smoothed(all.map((steps) => ({ steps, notes: [] })))]).toEqual([
    ["s", figures({ rateOut: { out: 1.5 }, lag: 1 })],
  ]);
});

test("a rate has a decimal only while it is small", () => {
  expect([0, 0.984, 2.46, 12345.6].map(formatRate)).toEqual(["0/s", "1/s", "2.5/s", "12,346/s"]);
});

test("a step shows the weightiest thing that is known of it", () => {
  const faults = ["DeadLetters", "Silent"].map((reason) => ({ reason, message: "" }));
  const measured = new Map([
    ["silent", figures({ deadLetters: 3 })],
    ["behind", figures({ lag: 5000, deadLetters: 3, rateOut: { out: 100 } })],
    ["busy", figures({ lag: 150, rateOut: { out: 100 } })],
  ]);
  const standbys = [
    { step: "moved", streams: ["own", "spare"], inUse: ["spare"] },
    { step: "stayed", streams: ["own", "spare"], inUse: ["own"] },
  ];
  expect(marksOf([{ name: "silent", faults }], measured, [], standbys)).toEqual({
    silent: { tone: "bad", note: "Silent" },
    behind: { tone: "info", note: "5,000 waiting, 3 set aside" },
    moved: { tone: "warning", note: "On standby: spare" },
  });
});
