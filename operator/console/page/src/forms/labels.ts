// Words for people, from the names in a description.

import type { Json } from "../api";
import { inline, type Value } from "../manifest";

const WORDS = new Map(
  Object.entries({
    as: "Name of the new field",
    k: "How many",
    min: "Minimum",
    max: "Maximum",
    means: "Meaning",
    url: "URL",
    urlFrom: "URL from a Secret",
    valueFrom: "Value from a Secret",
    tls: "TLS",
    ca: "Certificate authority",
    qos: "Quality of service",
    apiKey: "API key",
    timezone: "Time zone",
    where: "Only events where",
  }),
);

const CHOICES = new Map(
  Object.entries({
    "<": "< less than",
    "<=": "≤ at most",
    "==": "= equal to",
    "!=": "≠ not equal to",
    ">=": "≥ at least",
    ">": "> greater than",
    avg: "average",
    min: "minimum",
    max: "maximum",
    stddev: "standard deviation",
    timeAvg: "average over time",
    heatmap: "heat map",
    boolean: "yes or no",
    integer: "whole number",
    float: "number",
    string: "text",
    timestamp: "time",
  }),
);

const spaced = (name: string) => name.replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (letter) => ` ${letter.toLowerCase()}`);

export const labelOf = (name: string) => WORDS.get(name) ?? spaced(name).replace(/^./, (it) => it.toUpperCase());

/** `min` is also the minute, among other units. */
export function choiceLabel(choice: Json | Value, among: readonly Json[] = []): string {
  if (typeof choice !== "string") return inline(choice);
  return choice === "min" && among.includes("s") ? choice : (CHOICES.get(choice) ?? spaced(choice));
}

/** Without the ways to write a value in YAML, for which a form has controls. */
export const hintOf = (description: string | undefined) =>
  description?.replace(/[,;]? or `?\{(field|allOf): [A-Z]+\}`?[^.;]*/, "");
