import { expect, test } from "vitest";

import type { Catalog } from "./planning";
import { MOST_LISTED, shelvesOf } from "./shelves";

const sink = (name: string, description?: string) => ({
  name,
  own: false,
  spec: { role: "sink" as const, kind: "output" as const, description },
});
const catalog: Catalog = {
  adapters: [],
  streams: Array.from({ length: 1000 }, (_, at) => ({ name: `pump-${at}`, origin: "declared", fields: [] })),
  elements: [sink("archive", "Keeps a log."), sink("catalog"), sink("logbook"), sink("log"), sink("notification")],
};
const titles = (query: string) => shelvesOf(catalog, query).shelves.flatMap(({ items }) => items.map((it) => it.title));

test("a search puts the very name first, and descriptions last", () => {
  expect(titles("LOG ")).toEqual(["log", "logbook", "catalog", "archive"]);
});

test("an everyday word finds an element whose description lacks it", () => {
  expect(titles("alarm")).toEqual(["notification"]);
});

test("a large catalog is cut without hiding a kind, and the rest is found", () => {
  expect(titles("")).toHaveLength(MOST_LISTED);
  expect(titles("")).toContain("log");
  expect(shelvesOf(catalog, "").more).toBe(1005 - MOST_LISTED);
  expect(titles("pump-999")).toEqual(["pump-999"]);
});
