import { expect, test } from "vitest";

import { joinDuration, readNumber, splitDuration, splitQuantity } from "./typing";

test("only what is a number becomes one, and no digit is lost", () => {
  const typed = ["", " 1.50 ", "-2e3", "9007199254740993", "0,5", "1e999", "0x10", "80 °C"];
  expect(typed.map(readNumber)).toEqual([undefined, 1.5, -2000, 9007199254740993n, "0,5", "1e999", "0x10", "80 °C"]);
});

test("a quantity parts into its number and its unit", () => {
  expect(["80°C", "1e3 m/h", "5eV", "12", "hot"].map(splitQuantity)).toEqual([
    { number: "80", unit: "°C" },
    { number: "1e3", unit: "m/h" },
    { number: "5", unit: "eV" },
    { number: "12", unit: "" },
    { number: "hot", unit: "" },
  ]);
});

test("a duration is put together as it was, unless it has several parts", () => {
  for (const text of ["250ms", "30s", "5m", "1.5 min", "2.5 h", "10 events"]) {
    const parts = splitDuration(text);
    expect(parts && joinDuration(parts)).toBe(text);
  }
  expect(splitDuration("1h30m")).toBeUndefined();
});
