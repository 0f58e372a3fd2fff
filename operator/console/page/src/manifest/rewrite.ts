// Makes a document say a new value by changing as little of its text as it can. Printing the parsed document again
// would fold lines and respell numbers, and a reviewer would have to read all that.

import { isAlias, isCollection, isMap, isScalar, type ParsedNode, type YAMLMap, type YAMLSeq } from "yaml";

import { align } from "./align";
import { isMerge, keyOf, merged, type Parsed } from "./parse";
import { doubleQuoted } from "./scalars";
import { entriesOf, equal, getIn, isMapping, listOf, type Value } from "./value";
import { entry, inline, isLiteral, newline, toJson, toYaml, WIDTH } from "./write";

type Collection = YAMLMap.Parsed | YAMLSeq.Parsed;

/** An entry of a collection as it is written. */
interface Written {
  key?: ParsedNode;
  node: ParsedNode | null;
  /** The commas, comments and space between the entry before and this one. */
  gap: string;
  /** Its key or dash, and any anchor or tag. */
  head: string;
  /** In a block, the rest of its last line. */
  tail: string;
  start: number;
  stop: number;
}

/** An entry as it shall be. */
interface Wanted {
  key?: string;
  value: Value;
  was?: Written;
}

const GAP = /(?:[\s,]+|#.*)*/y;
const REST_OF_LINE = /.*/y;

export class Rewriter {
  private readonly text: string;
  private readonly values: Parsed["values"];
  /** What each anchor holds after the edit. An alias stays only where it still says the right thing. */
  private readonly anchors = new Map<string, Value>();
  private isJson = false;

  constructor(text: string, parsed: Parsed) {
    this.text = text;
    this.values = parsed.values;
  }

  /** The whole text, with `value` in place of the document at `root`. */
  rewrite(root: ParsedNode, value: Value): string {
    this.isJson = /^\{\s*"/.test(this.source(root));
    const [before, after] = [this.text.slice(0, root.range[0]), this.text.slice(this.end(root))];
    const kept = this.print(root, value, false);
    if (kept !== undefined) return before + kept + after;
    return before.replace(/[^\n]$/, "$&\n") + toYaml(value).trimEnd() + (after || "\n");
  }

  private source = (node: ParsedNode) => this.text.slice(node.range[0], this.end(node));
  private old = (node: ParsedNode | null) => (node && this.values.get(node)) ?? null;
  private column = (offset: number) => offset - this.text.lastIndexOf("\n", offset - 1) - 1;

  private match(pattern: RegExp, offset: number) {
    pattern.lastIndex = offset;
    return pattern.exec(this.text)?.[0] ?? "";
  }

  /** Where a node's text ends. The parser counts the blank lines and comments below a block as its own. */
  private end(node: ParsedNode): number {
    if (isCollection(node) && !node.flow) {
      const last = isMap(node) ? (node.items.at(-1)?.value ?? node.items.at(-1)?.key) : node.items.at(-1);
      const end = last ? this.end(last) : node.range[1];
      return end + this.match(REST_OF_LINE, end).length;
    }
    return node.range[0] + this.text.slice(node.range[0], node.range[1]).trimEnd().length;
  }

  private written(collection: Collection): Written[] {
    const items = isMap(collection) ? collection.items : collection.items.map((value) => ({ key: undefined, value }));
    let stop = collection.range[0] + (collection.flow ? 1 : 0);
    return items.map(({ key, value: node }) => {
      const gap = this.match(GAP, stop);
      const start = stop + gap.length;
      const end = node ? this.end(node) : (key?.range[1] ?? start);
      const tail = collection.flow ? "" : this.match(REST_OF_LINE, end);
      stop = end + tail.length;
      return { key, node, gap, head: this.text.slice(start, node?.range[0] ?? end), tail, start, stop };
    });
  }

  /** The entries that make `value`: old keys in their order, and each new one behind its predecessor. */
  private wanted(collection: Collection, written: Written[], value: Value): Wanted[] {
    if (!isMapping(value)) {
      const places = align(listOf(this.old(collection)), listOf(value));
      return listOf(value).map((item, at) => ({ value: item, was: written[places[at] ?? -1] }));
    }
    const inherited = new Map<string, Value>();
    const wanted = written.flatMap((was): Wanted[] => {
      const key = keyOf(was.key);
      const own = isMerge(was.key) ? this.old(was.node) : getIn(value, [key]);
      if (own === undefined) return [];
      if (isMerge(was.key)) {
        const intact = was.node && this.print(was.node, own, true) === this.source(was.node);
        if (!intact || merged(own).some(([name]) => getIn(value, [name]) === undefined)) return [];
        for (const [name, item] of merged(own)) inherited.set(name, item);
      }
      return [{ key, value: own, was }];
    });
    let place = wanted.findIndex(({ was }) => isMerge(was?.key));
    for (const [key, item] of entriesOf(value)) {
      const found = wanted.findIndex((other) => other.key === key);
      if (found >= 0) place = found;
      else if (!equal(inherited.get(key), item)) wanted.splice(++place, 0, { key, value: item });
    }
    return wanted;
  }

  /** The text of `node` when it says `value`; nothing if it has to be written anew. */
  private print(node: ParsedNode, value: Value, inFlow: boolean, unfoldAt?: number): string | undefined {
    const printed = this.printBare(node, value, inFlow, unfoldAt);
    if (node.anchor && printed !== undefined) this.anchors.set(node.anchor, value);
    return printed;
  }

  private printBare(node: ParsedNode, value: Value, inFlow: boolean, unfoldAt?: number): string | undefined {
    if (isAlias(node)) return equal(this.anchors.get(node.source), value) ? this.source(node) : undefined;
    // `[key: value]` holds a mapping without braces, which has no room for more.
    const isBare = isMap(node) && node.flow && this.text[node.range[0]] !== "{";
    if (isScalar(node) || isBare || node.items.length === 0) {
      if (equal(this.old(node), value)) return this.source(node);
      if (!isScalar(node) || node.tag || !this.source(node) || (typeof value === "object" && value)) return undefined;
      if (!inFlow && isLiteral(value)) return undefined;
      // Quotes that the old text did not need are its author's style.
      const likesQuotes = node.type === "QUOTE_DOUBLE" && inline(node.source, inFlow) === node.source;
      if (likesQuotes && typeof value === "string" && !value.includes('"')) return doubleQuoted(value);
      return this.isJson ? toJson(value) : inline(value, inFlow);
    }
    if (isMap(node) ? !isMapping(value) : !Array.isArray(value)) return undefined;
    const written = this.written(node);
    const wanted = this.wanted(node, written, value);
    if (wanted.length === 0) return undefined;
    if (unfoldAt !== undefined) return wanted.map((it) => this.blockEntry(it, unfoldAt)).join(newline(unfoldAt));
    return node.flow ? this.flow(node, written, wanted) : this.block(node, written, wanted);
  }

  private flow(collection: Collection, written: Written[], wanted: Wanted[]): string {
    const [first, second] = written;
    const opening = this.text.slice(collection.range[0], first?.start);
    const isTall = first?.gap.includes("\n");
    const comma = first && isTall ? `,${newline(this.column(first.start))}` : second?.gap === "," ? "," : ", ";
    const fresh = (value: Value) => (this.isJson ? toJson(value) : inline(value, true));
    const entries = wanted.map(({ key, value, was }, at) => {
      const gap = at === 0 ? opening : was && was !== first ? was.gap : comma;
      const kept = was?.node ? this.print(was.node, value, true) : was && value === null ? "" : undefined;
      if (was && kept !== undefined) return gap + was.head + kept;
      return gap + (key === undefined ? "" : `${fresh(key)}: `) + fresh(value);
    });
    return entries.join("") + this.text.slice(written.at(-1)?.stop, collection.range[1]);
  }

  private block(collection: Collection, written: Written[], wanted: Wanted[]): string {
    const indent = this.column(collection.range[0]);
    const stays = new Set(wanted.map(({ was }) => was));
    const gaps = new Map<Written | undefined, string>();
    // A comment or blank line above a deleted entry heads those that follow directly, too.
    let heading = "";
    for (const was of written) {
      const gap = was.gap.split("\n").length > 2 ? was.gap : heading || was.gap;
      gaps.set(was, gap);
      heading = stays.has(was) ? "" : gap;
    }
    const entries = wanted.map((it, at) => {
      const gap = gaps.get(it.was) || newline(indent);
      return (at === 0 ? gap.trimStart() : gap) + this.blockEntry(it, indent);
    });
    return entries.join("");
  }

  private blockEntry({ key, value, was }: Wanted, indent: number): string {
    if (!was) return entry(key, value, indent);
    if (!was.node) return value === null && was.head.startsWith("?") ? was.head + was.tail : entry(key, value, indent);
    const { node, tail } = was;
    // What comes out of brackets has no dash yet, and may lack the space behind its colon.
    const head = key === undefined && !was.head.startsWith("-") ? `- ${was.head}` : was.head;
    const spaced = this.source(node) ? head.replace(/:$/, ": ") : head;
    // A text of several lines has its comment behind the `|`.
    const comment = /^[|>]\S*([ \t]+#.*)/.exec(this.source(node))?.[1] ?? tail;
    const commented = (text: string) => text.replace(/$/m, () => comment);
    const kept = this.print(node, value, false);
    if (kept === undefined) return commented(entry(key, value, indent));

    const line = spaced + kept;
    const grew = kept.length > this.source(node).length && indent + line.length > WIDTH;
    const rest = kept === this.source(node) ? tail : comment;
    if (!(grew && isCollection(node) && node.flow && !line.includes("\n"))) return line + rest;
    const lead = head.trimEnd() === "-" ? "- " : head.trimEnd() + newline(indent + 2);
    return commented(lead + (this.print(node, value, false, indent + 2) ?? kept));
  }
}
