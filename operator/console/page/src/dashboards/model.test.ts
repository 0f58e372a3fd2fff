import { describe, expect, it } from "vitest";
import { Board, type BoardUpdate } from "./board";
import type { Heading } from "./heading";
import { points, readStretch, withStretches, type SentStretch } from "./history";
import { Inbox, type News } from "./inbox";
import { fitted, graticule, project, scaleBar, type Position } from "./widgets/geography";

const stretches = (...sent: SentStretch[]) =>
  withStretches(
    [],
    sent.map((it) => readStretch(it, ["heat"])),
  );

describe("a history", () => {
  it("merges the pieces of a stretch, and draws both its peaks", () => {
    const all = stretches([1000, 1200, 1900, [3, 5, 5]], [0, 0, 0, 1], [1000, 1100, 1100, 9]);
    expect(points(all, "heat", 0)).toEqual([
      [0, 1],
      [1100, 9],
      [1900, 3],
    ]);
  });

  it("is broken where the member was silent", () => {
    const all = stretches(...[0, 1000, 2000, 60_000].map((time): SentStretch => [time, time, time, 1]));
    expect(points(all, "heat", 0).map(([, value]) => value)).toEqual([1, 1, 1, null, 1]);
  });
});

describe("a board", () => {
  const heading = (task: number, version = 1): BoardUpdate => ({
    lines: [{ task, tasks: 2, heading: { version } as Heading }],
  });
  const event = (task: number, name: string, time: number): BoardUpdate => {
    const state = { recent: [{ time, values: {} }], drawn: [], open: [[time, time, time] as SentStretch] };
    return { lines: [{ task, member: [name], state, first: 0, from: 0, items: [] }] };
  };
  const after = (...updates: BoardUpdate[]) => {
    const board = new Board();
    updates.forEach((update) => board.take(update, 500_000));
    return board;
  };

  it("forgets only the members of a task that starts anew", () => {
    const board = after(heading(0), event(0, "a", 0), heading(1), event(1, "b", 0), heading(0));
    expect(board.snapshot().members.map((it) => it.name)).toEqual(["b"]);
  });

  it("does not take a device whose clock is behind for silent while it sends", () => {
    const board = after(heading(0), event(0, "a", 0), event(0, "a", 1000), event(0, "b", 1000));
    expect(board.snapshot(505_000).members.map((it) => it.isStale)).toEqual([false, true]);
    expect(board.snapshot(511_000).members.map((it) => it.isStale)).toEqual([true, true]);
  });

  it("refuses what a later release tells", () => {
    const { heading: read, trouble } = after(heading(0, 2), event(0, "a", 0)).snapshot();
    expect([read, trouble]).toEqual([undefined, { failed: expect.stringContaining("upgrade the console") }]);
  });
});

it("an inbox doubles no message that is told again, and drops those that made way", () => {
  const told = (first: number, from: number, ...titles: string[]): News => {
    const items = titles.map((title) => ({ time: 0, severity: "info" as const, title, text: "" }));
    return { pipeline: "p", step: "s", update: { lines: [{ task: 0, member: [], state: null, first, from, items }] } };
  };
  const inbox = new Inbox();
  [told(0, 0, "a", "b"), told(1, 1, "b", "c")].forEach((news) => inbox.take(news));
  expect(inbox.snapshot().messages.map((it) => it.title)).toEqual(["c", "b"]);
});

describe("a map", () => {
  const size = { width: 800, height: 400 };

  it("has a true scale and a graticule on a site", () => {
    // A thousandth of a degree of latitude is 111.2 m.
    const ends: Position[] = [
      [10, 60],
      [10, 60.001],
    ];
    const view = fitted(ends, size);
    const [south = 0, north = 0] = ends.map((it) => project(view, size)(it)?.[1]);
    const { pixels, label } = scaleBar(view);
    expect(((south - north) / pixels) * parseFloat(label)).toBeCloseTo(111.2, 1);
    expect(graticule(view, size).meridians).toContainEqual({ pixel: expect.closeTo(400), label: "10.000° E" });
  });

  it("takes the short way across the date line", () => {
    const ends: Position[] = [
      [179, 0],
      [-177, 0],
    ];
    expect(fitted(ends, size).centre[0]).toBeCloseTo(-179);
  });
});
