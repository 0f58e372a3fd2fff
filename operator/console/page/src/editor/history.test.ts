import { afterEach, beforeEach, expect, test, vi } from "vitest";

import { createHistory } from "./history";

const STORED = { yaml: "kind: Pipeline\n", version: "1" };
const titled = (title: string) => `${STORED.yaml}title: ${title}\n`;

function browser() {
  const items = new Map<string, string>();
  const shelf = {
    getItem: (key: string) => items.get(key) ?? null,
    setItem: (key: string, value: string) => void items.set(key, value),
    removeItem: (key: string) => void items.delete(key),
  };
  return { items, open: (base = STORED) => createHistory("p", base, () => shelf) };
}

beforeEach(() => void vi.useFakeTimers());
afterEach(() => void vi.useRealTimers());

test("typing is undone a burst at a time, and can be redone", () => {
  const history = browser().open();
  history.set(titled("a"), "title");
  history.set(titled("ab"), "title");
  vi.advanceTimersByTime(2000);
  history.set(titled("abc"), "title");
  history.undo();
  expect(history.store.get().text).toBe(titled("ab"));
  history.undo();
  expect(history.store.get().text).toBe(STORED.yaml);
  history.redo();
  expect(history.store.get().text).toBe(titled("ab"));
});

test("half-typed YAML leaves the drawing as it was", () => {
  const history = browser().open();
  history.set(titled("[a"), "yaml");
  vi.runAllTimers();
  expect(history.store.get().sound).toBe(STORED.yaml);
  history.set(titled("[a]"), "yaml");
  vi.runAllTimers();
  expect(history.store.get().sound).toBe(titled("[a]"));
});

test("a draft comes back with the version from which it set out, until it is saved", () => {
  const { items, open } = browser();
  open().set(titled("mine"));
  const again = open({ yaml: titled("theirs"), version: "2" });
  expect(again.store.get()).toMatchObject({ text: titled("mine"), base: STORED, isRestored: true });
  again.saved({ yaml: titled("mine"), version: "3" });
  expect(items.size).toBe(0);
});

test("a browser that keeps nothing is noticed", () => {
  const history = createHistory("p", STORED, () => {
    throw new Error("denied");
  });
  history.set(titled("a"));
  expect(history.store.get()).toMatchObject({ text: titled("a"), isAtRisk: true });
});

test("undoing a discard brings back the old version too, so that the conflict is met again", () => {
  const history = browser().open();
  const theirs = { yaml: titled("theirs"), version: "2" };
  history.set(titled("mine"));
  history.discard(theirs);
  history.undo();
  expect(history.store.get()).toMatchObject({ text: titled("mine"), base: STORED });
  history.redo();
  expect(history.store.get()).toMatchObject({ text: theirs.yaml, base: theirs });
});

test("undoing what was saved is no conflict", () => {
  const history = browser().open();
  const mine = { yaml: titled("mine"), version: "2" };
  history.set(mine.yaml);
  history.saved(mine);
  history.undo();
  expect(history.store.get()).toMatchObject({ text: STORED.yaml, base: mine });
});

test("a draft that another tab has replaced is at risk until it is kept again", () => {
  const { items, open } = browser();
  const history = open();
  history.set(titled("a"));
  history.hear("another key");
  expect(history.store.get().isAtRisk).toBe(false);
  history.hear([...items.keys()].join());
  expect(history.store.get().isAtRisk).toBe(true);
  history.set(titled("ab"));
  expect(history.store.get().isAtRisk).toBe(false);
});
