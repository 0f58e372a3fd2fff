import { expect, test } from "vitest";
import { parseJson } from "./http";

// Node.js 20 does not tell a reviver the source, as browsers do.
test.runIf("rawJSON" in JSON)("only integers that a number would round become text", () => {
  const parsed = parseJson("[9007199254740991, 9007199254740993, -9223372036854775808, 1e300, 0.30000000000000004]");
  expect(parsed).toEqual([9007199254740991, "9007199254740993", "-9223372036854775808", 1e300, 0.1 + 0.2]);
});
