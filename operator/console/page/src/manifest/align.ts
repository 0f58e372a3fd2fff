import { equal, getIn, type Value } from "./value";

/**
 * For each item of a list's new form, the place of the old item that it continues, if any. An item is known by its
 * name or its value, wherever it went; a changed one by its place behind a known one.
 */
export function align(before: Value[], after: Value[]): (number | undefined)[] {
  const free = new Set(before.keys());
  const take = (place: number | undefined) => (place !== undefined && free.delete(place) ? place : undefined);
  const identity = (item: Value | undefined) => getIn(item, ["name"]) ?? item;
  const known = after.map((item) => {
    for (const place of free) if (equal(identity(before[place]), identity(item))) return take(place);
    return undefined;
  });
  let last = -1;
  return known.map((place) => {
    const found = place ?? take(last + 1);
    last = found ?? last;
    return found;
  });
}
