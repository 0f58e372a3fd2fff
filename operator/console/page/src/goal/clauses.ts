// The parts of a goal that the catalog knows of, for those who would rather pick than type.

import type { Catalog } from "../editor/planning";
import { getIn, listOf, textOf, type Value } from "../manifest";
import type { Option } from "../ui";

const meaningsIn = (fields: Value | undefined): string[] =>
  listOf(fields).flatMap((field) => [textOf(getIn(field, ["means"])) ?? "", ...meaningsIn(getIn(field, ["fields"]))]);

export function clausesOf({ streams = [], elements = [] }: Partial<Catalog> = {}): Record<string, Option[]> {
  const outputs = elements.flatMap(({ spec }) => spec.outputs ?? []);
  // A template stands for whatever a step says.
  const terms = (all: (string | undefined)[]) =>
    [...new Set(all)].filter((it): it is string => !!it && !it.includes("{")).sort();
  const meanings = terms([...streams, ...outputs].flatMap((it) => meaningsIn(getIn(it, ["fields"]))));
  const classes = terms([...streams, ...outputs].map((it) => textOf(getIn(it, ["eventType"]))));
  const sinks = elements.filter(({ spec }) => spec.role === "sink");
  return {
    "Add a value": meanings.map((term) => ({ id: term, label: term })),
    "Add a type of event": classes.map((term) => ({ id: `events ${term}`, label: term })),
    "Add where it goes": sinks.map(({ name, spec }) => ({ id: `sink ${name}`, label: spec.title ?? name })),
  };
}
