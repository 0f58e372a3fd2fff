import { expect, test } from "vitest";

import type { ElementSpec } from "../forms/description";
import { getIn } from "../manifest";
import { renameMentions } from "./mentions";

const pattern: ElementSpec = {
  role: "processor",
  inputs: [{ name: "in", many: true, separate: true }],
  parameters: [
    { name: "match", type: "pattern" },
    { name: "key", type: "key" },
  ],
};

test("a pattern and its key follow a renamed source, and its parts keep their names", () => {
  const match = { sequence: ["a-1", { not: { event: "a-1.rejected", as: "x" } }, { event: "b", as: "a-1" }] };
  const step = { name: "p", element: "pattern", with: { match, key: ["a-1", { "a-1": "id", b: "a-1" }] } };
  const renamed = renameMentions({ spec: { steps: [step] } }, new Map([["pattern", pattern]]), "a-1", "c");
  expect(getIn(renamed, ["spec", "steps", 0, "with"])).toEqual({
    match: { sequence: [{ event: "c", as: "a_1" }, { not: { event: "c.rejected", as: "x" } }, match.sequence[2]] },
    key: ["a-1", { c: "id", b: "a-1" }],
  });
});
