import { expect, test } from "vitest";

import { following, KEY, lacking, retyped, TIME } from "./fields";

const spec = {
  key: ["device.id", "site"],
  time: { field: "device.at" },
  fields: [{ name: "device", fields: [{ name: "id" }, { name: "at" }] }, { name: "site" }],
};

test("the key and the time follow a group that is renamed or removed", () => {
  expect(following(spec, "device", "pump")).toEqual([
    [KEY, ["pump.id", "site"]],
    [TIME, "pump.at"],
  ]);
  expect(following(spec, "device", undefined)).toEqual([
    [KEY, ["site"]],
    [TIME, undefined],
  ]);
});

test("a name that is typed through another's does not take its part in the key", () => {
  expect(following({ ...spec, fields: [...spec.fields, { name: "site" }] }, "site", "site2")).toEqual([]);
});

test("another type drops only what the form would hide", () => {
  const field = { name: "heat", type: "float", unit: "K", means: "plant:heat", number: 7 };
  expect(retyped(field, "integer")).toEqual({ ...field, type: "integer" });
  expect(retyped(field, "string")).toEqual({ name: "heat", type: "string", means: "plant:heat", number: 7 });
});

test("a column is not new if a field has its name in another spelling, or had it", () => {
  const own = [{ name: "pump_id" }, { name: "heat", was: { name: "temp" } }];
  expect(lacking(own, [{ name: "Pump ID" }, { name: "temp" }, { name: "flow" }])).toEqual([{ name: "flow" }]);
});
