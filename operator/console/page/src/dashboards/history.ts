/** A member's past: stretches of time, each with the lowest, highest and last value of each field. */

export interface Extent {
  low: number;
  high: number;
  last: number;
}

export interface Stretch {
  start: number;
  /** The times of its earliest and latest event. */
  first: number;
  last: number;
  extents: Map<string, Extent>;
}

export type SentStretch = [number, number, number, ...(null | number | [number, number, number])[]];

/** A little more than a step remembers. */
const MOST_STRETCHES = 610;
const LEAST_PATIENCE_MS = 10_000;
const UNKNOWN_PATIENCE_MS = 60_000;

export function readStretch([start, first, last, ...sent]: SentStretch, fields: string[]): Stretch {
  const extents = new Map<string, Extent>();
  fields.forEach((field, place) => {
    const it = sent[place];
    if (typeof it === "number") extents.set(field, { low: it, high: it, last: it });
    else if (it) extents.set(field, { low: it[0], high: it[1], last: it[2] });
  });
  return { start, first, last, extents };
}

function merge(one: Stretch, other: Stretch): Stretch {
  const [earlier, later] = one.last <= other.last ? [one, other] : [other, one];
  const extents = new Map(earlier.extents);
  for (const [field, it] of later.extents) {
    const before = extents.get(field) ?? it;
    extents.set(field, { low: Math.min(it.low, before.low), high: Math.max(it.high, before.high), last: it.last });
  }
  return { start: one.start, first: Math.min(one.first, other.first), last: later.last, extents };
}

/** A stretch comes again while it grows, and in pieces if events were late. */
export function withStretches(known: readonly Stretch[], added: Stretch[]): Stretch[] {
  const all = [...known];
  for (const stretch of added) {
    const place = all.findLastIndex((it) => it.start <= stretch.start);
    const before = all[place];
    if (before?.start === stretch.start) all[place] = merge(before, stretch);
    else all.splice(place + 1, 0, stretch);
  }
  return all.slice(-MOST_STRETCHES);
}

/** How long a member may be silent before that is unusual: three times its usual pause. */
export function patience(stretches: readonly Stretch[]): number {
  const recent = stretches.slice(-16);
  const pauses = recent.slice(1).map((it, place) => it.first - (recent[place]?.last ?? it.first));
  const usual = pauses.sort((a, b) => a - b)[Math.floor((pauses.length - 1) / 2)];
  return usual === undefined ? UNKNOWN_PATIENCE_MS : Math.max(LEAST_PATIENCE_MS, 3 * usual);
}

export type Point = [time: number, value: number | null];

/** A line through each stretch's lowest and highest value, broken where the member was silent. */
export function points(stretches: readonly Stretch[], field: string, from: number): Point[] {
  const [line, longest] = [[] as Point[], patience(stretches)];
  // One before the start, so that the line comes in from the edge.
  const start = Math.max(
    0,
    stretches.findLastIndex((it) => it.last < from),
  );
  let before: Stretch | undefined;
  for (const stretch of stretches.slice(start)) {
    const it = stretch.extents.get(field);
    if (before && stretch.first - before.last > longest) line.push([before.last, null]);
    before = stretch;
    if (!it) continue;
    const ends = it.last - it.low > it.high - it.last ? [it.low, it.high] : [it.high, it.low];
    if (it.low !== it.high) line.push([stretch.first, ends[0] ?? null]);
    line.push([stretch.last, ends[1] ?? null]);
  }
  return line;
}

/** Over all stretches that end at or after `from`. */
export function extentOf(stretches: readonly Stretch[], field: string, from: number): Extent | undefined {
  let whole: Extent | undefined;
  for (const stretch of stretches) {
    const it = stretch.last >= from && stretch.extents.get(field);
    if (!it) continue;
    whole ??= { ...it };
    [whole.low, whole.high, whole.last] = [Math.min(whole.low, it.low), Math.max(whole.high, it.high), it.last];
  }
  return whole;
}
