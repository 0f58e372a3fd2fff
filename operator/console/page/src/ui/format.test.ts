import { expect, test } from "vitest";
import { formatAgo, formatNumber, formatTime } from "./format";

test("a small number does not become zero", () => {
  expect([0, 0.001234, 4.256, -12345.678, 2e-9].map(formatNumber)).toEqual([
    "0",
    "0.00123",
    "4.26",
    "-12,345.68",
    "2.00e-9",
  ]);
});

test("a time is told in its largest unit", () => {
  const told = [2, 59, 60, 7300].map((seconds) => formatAgo(0, seconds * 1000));
  expect(told).toEqual(["just now", "59 seconds ago", "1 minute ago", "2 hours ago"]);
});

test("what is no time is shown as it is", () => {
  expect([formatTime("soon"), formatAgo("soon"), formatTime(1e20)]).toEqual(["soon", "soon", "100000000000000000000"]);
});
