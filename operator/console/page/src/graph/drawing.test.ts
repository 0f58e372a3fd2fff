import { expect, test } from "vitest";

import type { ElementSpec } from "../forms/description";
import { read } from "../manifest";
import { drawingOf } from "./drawing";

const one: ElementSpec = { role: "processor", inputs: [{ name: "in" }], outputs: [{ name: "out", strategy: "keep" }] };
const route: ElementSpec = { ...one, outputs: [{ name: "{routes.name}", forEach: "routes", strategy: "keep" }] };
const elements = { one, route };
const pipeline = (steps: string) => read(`spec: {steps: [{name: a, stream: s}, ${steps}]}`);

test("sketched steps go by their labels, and mix with real ones", () => {
  const steps = `{kind: filter, label: Above 0.5 bar}, {name: b, element: one, label: Bee}, {kind: output},
    {kind: compose, from: [a, Above 0.5 bar]}`;
  const drawing = drawingOf(pipeline(steps), elements);
  expect(drawing.steps.map(({ label, kind, isSketch }) => [label, kind, !!isSketch])).toEqual([
    ["a", "input", false],
    ["Above 0.5 bar", "filter", true],
    ["Bee", "translate", false],
    ["output", "output", true],
    ["compose", "compose", true],
  ]);
  expect(drawing.links.map(({ from, to }) => `${from} > ${to}`)).toEqual([
    "a > Above 0.5 bar",
    "Above 0.5 bar > b",
    "b > output",
    "a > compose",
    "Above 0.5 bar > compose",
  ]);
});

test("ports follow the settings, and the card sums these up", () => {
  const steps =
    '{name: b, element: route, with: {routes: [{name: x}, {name: z}]}}, {name: c, element: one, with: {f: oil, o: ">", v: 5 bar}}';
  const [, b, c] = drawingOf(pipeline(steps), elements).steps;
  expect(b?.outputs.slice(0, 2)).toEqual(["x", "z"]);
  expect(c?.summary).toBe("oil > 5 bar");
});

test("an inserted step is drawn, but not from a plan that is out of date", () => {
  const plan = [
    { name: "b:convert", element: "one", inserted: "It converts.", from: ["a.out"] },
    { name: "b", from: ["b:convert.out"] },
  ];
  const links = (steps: string) => drawingOf(pipeline(steps), elements, plan).links.map(({ from, to }) => [from, to]);
  expect(links("{name: b, element: one}")).toEqual([
    ["a", "b:convert"],
    ["b:convert", "b"],
  ]);
  expect(links("{name: z, stream: s}, {name: b, element: one}")).toEqual([["z", "b"]]);
});

test("what is half written is drawn as far as it goes", () => {
  const steps = "null, 5, {name: a}, {element: one}, {name: b, element: what, from: [gone, a], with: 3}";
  const drawing = drawingOf(pipeline(steps), elements);
  expect(drawing.steps.map(({ name }) => name)).toEqual(["a", "b"]);
  expect(drawing.links).toMatchObject([{ from: "a", to: "b", slot: 1 }]);
});
