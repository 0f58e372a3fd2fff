import { expect, test } from "vitest";

import type { Field } from "../forms/description";
import { columnsOf, flattened, KEPT, NOTHING, withPassed } from "./seen";

const FIELDS: Field[] = [
  { name: "at", type: "timestamp" },
  { name: "unused", type: "string" },
  { name: "oil", type: "object", fields: [{ name: "heat", type: "float", unit: "Cel" }] },
];

test("the newest events are kept, and a message without news of the connection leaves that alone", () => {
  const events = Array.from({ length: KEPT + 2 }, (_, n) => ({ time: "", event: { n } }));
  const first = withPassed(NOTHING, { events: events.slice(0, 9), skipped: 2, listening: "yes" });
  const seen = withPassed(first, { events: events.slice(9), skipped: 3 });
  expect(seen).toEqual({ events: events.slice(2).reverse(), skipped: 5, listening: "yes" });
});

test("nested values get columns with their units, and a time that is a number gets a readable one", () => {
  const row = flattened({ time: "2024-01-01T00:00:00Z", event: { more: 1, oil: { heat: 80 }, at: 17 } }, FIELDS);
  expect(row).toEqual({ "Event time": "2024-01-01T00:00:00Z", at: 17, "oil.heat": 80, more: 1 });
  expect(columnsOf([row], FIELDS)).toEqual([
    { name: "Event time" },
    { name: "at" },
    { name: "oil.heat", unit: "Cel" },
    { name: "more" },
  ]);
});
