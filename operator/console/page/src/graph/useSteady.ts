import { useState } from "react";

/** The same objects as last time for the items that have not changed, so that only changed cards are drawn again. */
export function useSteady<Item extends { id: string }>(items: Item[]): Item[] {
  const [steady] = useState(() => {
    let last: Item[] = [];
    let known = new Map<string, Item>();
    return (next: Item[]) => {
      const keyed = next.map((item) => [JSON.stringify(item), item] as const);
      known = new Map(keyed.map(([key, item]) => [key, known.get(key) ?? item]));
      const kept = [...known.values()];
      if (kept.length !== last.length || kept.some((item, at) => item !== last[at])) last = kept;
      return last;
    };
  });
  return steady(items);
}
