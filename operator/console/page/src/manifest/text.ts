// A manifest is its text. These functions read and edit it, and leave alone all that an edit is not about.

import { isNode } from "yaml";

import { parse } from "./parse";
import { Rewriter } from "./rewrite";
import { equal, getIn, listOf, textOf, withValue, type Mapping, type Path, type Value } from "./value";
import { toYaml } from "./write";

/** Where a resource is in a text: its document, and the way to it if that is a `List`. */
export interface Place {
  document: number;
  path: Path;
}

export interface Found extends Place {
  kind: string;
  name: string;
  value: Mapping;
}

export function resourcesIn(text: string): Found[] {
  const find = (value: Value, place: Place): Found[] => {
    const kind = textOf(getIn(value, ["kind"]));
    if (kind?.endsWith("List")) {
      const items = listOf(getIn(value, ["items"]));
      return items.flatMap((item, at) => find(item, { ...place, path: [...place.path, "items", at] }));
    }
    const name = textOf(getIn(value, ["metadata", "name"])) ?? "";
    return kind ? [{ ...place, kind, name, value: value as Mapping }] : [];
  };
  return parse(text).documents.flatMap((value, document) => find(value, { document, path: [] }));
}

function firstPlace(text: string): Place {
  const document = parse(text).documents.findIndex((value) => value !== null);
  return { document: Math.max(document, 0), path: [] };
}

/** The value of the first document, or of that at `place`; nothing if the text is not YAML. */
export const read = (text: string, place = firstPlace(text)) =>
  getIn(parse(text).documents, [place.document, ...place.path]);

/** The text with `value` at `path`; `undefined` deletes. It throws if it cannot do that without a loss. */
export function setIn(text: string, path: Path, value: Value | undefined, place = firstPlace(text)): string {
  if (text.includes("\r\n") && !/(?<!\r)\n/.test(text)) {
    return setIn(text.replaceAll("\r\n", "\n"), path, value, place).replaceAll("\n", "\r\n");
  }
  const parsed = parse(text);
  if (parsed.flaw) throw new Error(`Mend line ${parsed.flaw.line} of the YAML first: ${parsed.flaw.message}.`);
  const before = parsed.documents[place.document];
  const after = withValue(before, [...place.path, ...path], value) ?? null;
  if (equal(before ?? null, after)) return text;
  const root = parsed.roots[place.document];
  if (!root) return text.replace(/[^\n]$/, "$&\n") + toYaml(after);
  const edited = new Rewriter(text, parsed).rewrite(root, after);
  if (equal(parse(edited).documents, withValue(parsed.documents, [place.document], after))) return edited;
  throw new Error("This part is written in a way that cannot be changed from here. Change it in the YAML.");
}

export const deleteIn = (text: string, path: Path, place?: Place) => setIn(text, path, undefined, place);

/** The line, from 1, at which the value at `path` starts. */
export function lineOf(text: string, path: Path, place = firstPlace(text)): number | undefined {
  const { roots, lineAt } = parse(text);
  const root = roots[place.document];
  const node = root && "getIn" in root ? root.getIn([...place.path, ...path], true) : undefined;
  return isNode(node) && node.range ? lineAt(node.range[0]) : undefined;
}

/** One resource of a text as a text of its own, with the comments in and above it. */
export function extract(text: string, { document, path, value }: Found): string {
  const { roots, documents } = parse(text);
  if (path.length > 0) return toYaml(value);
  if (documents.length === 1) return text;
  const [start = 0, end = text.length] = roots[document]?.range ?? [];
  const markers = [...text.matchAll(/^---(?:[ \t]*\r?\n|[ \t]+)/gm)];
  const opening = markers.filter(({ index }) => index < start).at(-1);
  const from = opening && document > 0 ? opening.index + opening[0].length : 0;
  return text.slice(from, markers.find(({ index }) => index >= end)?.index);
}
