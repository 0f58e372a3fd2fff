import { expect, test } from "vitest";
import { healthOf } from "./health";
import type { Condition } from "./types";

type Said = [Condition["status"], string];

const condition = (type: string, [status, reason]: Said) => ({
  type,
  status,
  reason,
  message: "",
  lastTransitionTime: "",
});

test.each<[Said, Said, string, string]>([
  [["True", "Running"], ["True", "Healthy"], "good", "Healthy"],
  [["True", "Running"], ["False", "Silent"], "bad", "Silent"],
  [["True", "Running"], ["Unknown", "NoMetrics"], "good", "Running"],
  [["False", "Suspended"], ["Unknown", "NotRunning"], "neutral", "Stopped"],
  [["False", "Invalid"], ["True", "Healthy"], "bad", "Has errors"],
  [["True", "Running"], ["False", "SomethingNew"], "bad", "Something new"],
])("ready %j and healthy %j is %s: %s", (ready, healthy, tone, label) => {
  const conditions = [condition("Ready", ready), condition("Healthy", healthy)];
  expect(healthOf({ status: { conditions } })).toMatchObject({ tone, label });
});
