// Reads what a list needs of a manifest. In a folder, a manifest may have any shape.

import { getIn, listOf, textOf } from "../manifest/value";

export const textIn = (value: unknown, ...path: string[]) => textOf(getIn(value, path)) || undefined;

const listIn = (manifest: unknown, key: string) => listOf(getIn(manifest, ["spec", key]));

export const titlesOf = (manifest: unknown) => ({
  title: textIn(manifest, "spec", "title"),
  description: textIn(manifest, "spec", "description"),
});

export const stepsOf = (pipeline: unknown) =>
  listIn(pipeline, "steps").map((step) => ({
    name: textIn(step, "name"),
    description: textIn(step, "description"),
    stream: textIn(step, "stream"),
    element: textIn(step, "element"),
  }));

export const exportsOf = (pipeline: unknown) => [
  ...new Set(listIn(pipeline, "exports").flatMap((entry) => textIn(entry, "as") ?? [])),
];

export const fieldNamesOf = (stream: unknown) => listIn(stream, "fields").flatMap((it) => textIn(it, "name") ?? []);

export const isSuspended = (pipeline: unknown) => getIn(pipeline, ["spec", "suspend"]) === true;

/** Where a stream's events come from, in a few words. */
export function sourceOf(stream: unknown): string | undefined {
  const text = (...path: string[]) => textIn(stream, "spec", ...path);
  const [pipeline, adapter, topic] = [
    text("export", "pipeline"),
    text("adapter", "element"),
    text("grounding", "topic"),
  ];
  if (pipeline) return `Pipeline \`${pipeline}\``;
  if (text("lifecycle")) return "The operator's own events";
  if (adapter) return `Adapter \`${adapter}\``;
  const protocol = text("grounding", "protocol") ?? "kafka";
  return topic && `${protocol === "kafka" ? "Kafka" : protocol.toUpperCase()} topic \`${topic}\``;
}
