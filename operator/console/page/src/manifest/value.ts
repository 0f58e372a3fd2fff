/** What a manifest holds: JSON, with a bigint for an integer that a number would round. */
export type Value = null | boolean | number | bigint | string | Value[] | Mapping;
export interface Mapping {
  [key: string]: Value | undefined;
}
export type Path = readonly (string | number)[];

export const isMapping = (value: unknown): value is Mapping =>
  typeof value === "object" && value !== null && !Array.isArray(value);

/** A key whose value is `undefined` counts as absent. */
export const entriesOf = (mapping: Mapping) =>
  Object.entries(mapping).filter((entry): entry is [string, Value] => entry[1] !== undefined);

export const textOf = (value: unknown) => (typeof value === "string" ? value : undefined);
export const listOf = (value: Value | undefined) => (Array.isArray(value) ? value : []);

export function getIn(value: unknown, path: Path): Value | undefined {
  for (const key of path) {
    if (typeof value !== "object" || value === null || !Object.hasOwn(value, key)) return undefined;
    value = (value as Mapping)[key];
  }
  return value as Value | undefined;
}

/** A copy with `value` at `path`. What is missing on the way is created, and `undefined` deletes. */
export function withValue(root: Value | undefined, path: Path, value: Value | undefined): Value | undefined {
  const [key, ...rest] = path;
  if (key === undefined) return value;
  if (value === undefined && getIn(root, path) === undefined) return root;
  const child = withValue(getIn(root, [key]), rest, value);
  if (Array.isArray(root) || (typeof key === "number" && !isMapping(root))) {
    const list = listOf(root);
    return [...list.slice(0, Number(key)), ...(child === undefined ? [] : [child]), ...list.slice(Number(key) + 1)];
  }
  return Object.fromEntries(entriesOf({ ...(isMapping(root) ? root : {}), [key]: child }));
}

export function equal(a: Value | undefined, b: Value | undefined): boolean {
  if (a === b || Object.is(a, b)) return true;
  if (Array.isArray(a)) return Array.isArray(b) && a.length === b.length && a.every((item, at) => equal(item, b[at]));
  if (isMapping(a)) {
    const entries = entriesOf(a);
    const sameSize = isMapping(b) && entries.length === entriesOf(b).length;
    return sameSize && entries.every(([key, value]) => equal(value, getIn(b, [key])));
  }
  const isNumber = (value: unknown) => typeof value === "number" || typeof value === "bigint";
  return isNumber(a) && isNumber(b) && String(a) === String(b);
}
