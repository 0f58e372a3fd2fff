import { isAlias, isMap, isScalar, isSeq, LineCounter, parseAllDocuments, type ParsedNode } from "yaml";

import { resolve } from "./scalars";
import { entriesOf, isMapping, type Value } from "./value";

export const MAX_LENGTH = 2 << 20;
/** With aliases written out, as the planner counts them. */
const MAX_VALUES = 1_000_000;

export interface Flaw {
  message: string;
  line: number;
  column: number;
}

export interface Parsed {
  roots: (ParsedNode | null)[];
  /** One value for each document; none if there is a flaw. */
  documents: Value[];
  values: Map<ParsedNode, Value>;
  flaw?: Flaw;
  lineAt: (offset: number) => number;
}

export const isMerge = (key: unknown) => isScalar(key) && key.type === "PLAIN" && key.source === "<<";
export const keyOf = (key: unknown) => (isScalar(key) ? (key.source ?? "") : String(key));

/** What `<<` brings in. Of several mappings, the first wins. */
export const merged = (value: Value) => [value].flat().reverse().filter(isMapping).flatMap(entriesOf);

class Unreadable extends Error {
  readonly offset: number;
  constructor(message: string, offset: number) {
    super(message);
    this.offset = offset;
  }
}

/** Reads a document's values by kubectl's rules, and notes each node's in `values`. */
function evaluate(root: ParsedNode | null, values: Map<ParsedNode, Value>): Value {
  const anchors = new Map<string, { value: Value; size: number }>();
  let count = 0;

  function compute(node: ParsedNode): Value {
    if (isAlias(node)) {
      const anchor = anchors.get(node.source);
      if (!anchor) throw new Unreadable(`Nothing above is marked &${node.source}`, node.range[0]);
      count += anchor.size;
      return anchor.value;
    }
    if (isSeq(node)) return node.items.map(visit);
    if (isMap(node)) {
      const pairs = node.items.map(({ key, value }) => ({ key, value: visit(value) }));
      const inherited = pairs.filter(({ key }) => isMerge(key)).flatMap(({ value }) => merged(value));
      const own = pairs.filter(({ key }) => !isMerge(key)).map(({ key, value }) => [keyOf(key), value] as const);
      return Object.fromEntries([...inherited, ...own]);
    }
    const isTyped = node.tag ? /:(int|float|bool|null)$/.test(node.tag) : node.type === "PLAIN";
    return isTyped ? resolve(node.source) : node.source;
  }

  function visit(node: ParsedNode | null): Value {
    if (!node) return null;
    const before = count++;
    const value = compute(node);
    if (count > MAX_VALUES) throw new Unreadable("This holds more than a million values", node.range[0]);
    if (node.anchor) anchors.set(node.anchor, { value, size: count - before });
    values.set(node, value);
    return value;
  }

  return visit(root);
}

function parseAnew(text: string): Parsed {
  const lines = new LineCounter();
  const values = new Map<ParsedNode, Value>();
  const lineAt = (offset: number) => lines.linePos(offset).line;
  try {
    if (text.length > MAX_LENGTH) throw new Unreadable("A manifest may have 2 MB at most", 0);
    const all = parseAllDocuments(text, { schema: "failsafe", lineCounter: lines, prettyErrors: false });
    const error = all.flatMap((document) => document.errors)[0];
    if (error) throw new Unreadable(error.message, error.pos[0]);
    const roots = all.map((document) => document.contents);
    return { roots, documents: roots.map((root) => evaluate(root, values)), values, lineAt };
  } catch (error) {
    const { line, col } = lines.linePos(error instanceof Unreadable ? error.offset : 0);
    const message = error instanceof Unreadable ? error.message : "This is nested too deeply";
    return { roots: [], documents: [], values, lineAt, flaw: { message, line: line || 1, column: col || 1 } };
  }
}

let latest: { text: string; parsed: Parsed } | undefined;

/** An edit reads its own result to check it, and then the page reads the same text: so the latest is remembered. */
export function parse(text: string): Parsed {
  if (latest?.text !== text) latest = { text, parsed: parseAnew(text) };
  return latest.parsed;
}
