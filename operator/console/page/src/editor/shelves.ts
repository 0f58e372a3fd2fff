// What the palette lists: the catalog, searched, grouped, and judged as readers of the selected output.

import { agentKind, KINDS, type AgentKind } from "../graph/kinds";
import type { Entry } from "./edits";
import type { Catalog, NextStep } from "./planning";

/** A longer list is slow to draw and useless to read; searching finds the rest. */
export const MOST_LISTED = 150;

/** What people search for, where a description has other words. */
const OTHER_WORDS: [name: RegExp, words: string][] = [
  [/-aggregate$/, "average mean minimum maximum sum total"],
  [/^(notification|observe|numeric-filter)$/, "alarm alert warning"],
];

export interface Item {
  id: string;
  entry: Entry;
  kind: AgentKind;
  title: string;
  /** What it does, why it is recommended, or why it does not fit. */
  detail: string;
  fits: boolean;
}

export interface Shelf {
  title: string;
  items: Item[];
}

export function shelvesOf(catalog: Catalog, query: string, next: NextStep[] = []): { shelves: Shelf[]; more: number } {
  const verdicts = new Map(next.map((it) => [it.element, it]));
  const streams = catalog.streams.map(({ name, title, description, fields }) => {
    const holds = fields.map((field) => field.name).join(", ");
    const words = {
      title: title ?? name,
      detail: description ?? `With ${holds}`,
      also: `${description ?? ""} ${holds}`,
    };
    return { id: `stream:${name}`, entry: { stream: name }, kind: "input" as const, name, ...words, fits: true };
  });
  const elements = catalog.elements.map(({ name, spec }) => {
    const { fits = true, reason } = verdicts.get(name) ?? {};
    const { title = name, description = "" } = spec;
    const others = OTHER_WORDS.find(([names]) => names.test(name))?.[1];
    const words = {
      title,
      detail: fits ? description : (reason ?? ""),
      also: [description, spec.category, others].join(" "),
    };
    return { id: `element:${name}`, entry: { element: name }, kind: agentKind(spec), name, ...words, fits };
  });

  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  if (words.length > 0) {
    const has = (text: string) => words.every((word) => text.toLowerCase().includes(word));
    const ranked = [...streams, ...elements].flatMap((item) => {
      const names = [item.name, item.title].map((it) => it.toLowerCase());
      const rank = [
        names.includes(words.join(" ")),
        names.some((it) => it.startsWith(words.join(" "))),
        has(names.join(" ")),
        has(`${names.join(" ")} ${item.also} ${KINDS[item.kind]}`),
      ].indexOf(true);
      return rank < 0 ? [] : [{ item, rank }];
    });
    const items = ranked.sort((a, b) => a.rank - b.rank).map(({ item }) => item);
    return cut([{ title: "Found", items }]);
  }

  const recommended = next.flatMap(({ element, recommended: detail }) => {
    const item = detail && elements.find(({ name }) => name === element);
    return item ? [{ ...item, id: `next:${element}`, detail }] : [];
  });
  const groups = Object.entries(KINDS).map(([kind, title]) => {
    const items = [...streams, ...elements].filter((item) => item.kind === kind);
    return { title, items: items.sort((a, b) => Number(b.fits) - Number(a.fits) || a.title.localeCompare(b.title)) };
  });
  return cut([{ title: "Recommended", items: recommended }, ...groups]);
}

/** Shortens the longest shelves, so that each kind still shows. */
function cut(all: Shelf[]) {
  const total = (most: number) => all.reduce((sum, { items }) => sum + Math.min(items.length, most), 0);
  let most = MOST_LISTED;
  while (total(most) > MOST_LISTED) most--;
  const shelves = all.map(({ title, items }) => ({ title, items: items.slice(0, most) }));
  return { shelves: shelves.filter(({ items }) => items.length > 0), more: total(Infinity) - total(most) };
}
