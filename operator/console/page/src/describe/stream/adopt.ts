// Takes what was inferred from a sample into a stream's draft.

import { equal, getIn, read, setIn, toYaml, type Path } from "../../manifest";
import type { Inferred } from "../api";
import { edited, type Edit } from "../form/draft";
import { FIELDS } from "./fields";

/** A stream must have a field, even one that is stored only so that its topic can be looked at. */
const NO_FIELDS = [{ name: "value", type: "float", optional: true }];

export const BLANK = toYaml({
  apiVersion: "penstock.dev/v1alpha1",
  kind: "EventStream",
  metadata: { name: "" },
  spec: { fields: NO_FIELDS, grounding: { topic: "" } },
});

export const isBlank = (text: string) => equal(getIn(read(text), FIELDS), NO_FIELDS);

/** What the user has named stays. A file says nothing of how events are sent, but a topic does. */
export function adopted(text: string, { name, spec }: Inferred, isOfTopic: boolean): string {
  const before = read(text);
  const place = getIn(before, ["spec", "adapter"]) ? "adapter" : "grounding";
  const format = getIn(spec, ["grounding", "format"]);
  const taken: Path[] = [["key"], ["time", "field"], ["time", "maxDelay"], ["quality", "frequency"]];
  const edits: Edit[] = [...taken, ...(isOfTopic ? [["message"]] : [])].map((at) => [["spec", ...at], getIn(spec, at)]);
  if (isOfTopic) edits.push([["spec", place, "format"], format === "json" ? undefined : format]);
  for (const at of [
    ["metadata", "name"],
    ["spec", "grounding", "topic"],
  ]) {
    if (getIn(before, at) === "") edits.push([at, name]);
  }
  return edits.reduce(edited, setIn(text, FIELDS, spec.fields));
}
