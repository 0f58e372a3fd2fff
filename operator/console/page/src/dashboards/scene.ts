import { formatNumber, formatTime } from "../ui/format";
import type { Member, Reading } from "./board";
import type { Bound, Field, Heading, Widget } from "./heading";

export interface Series extends Member {
  /** The name of a CSS variable. */
  colour: string;
}

/** What every widget of a dashboard draws. */
export interface Scene {
  heading: Heading;
  /** Those that the user wants to see. */
  members: Series[];
  from: number;
  to: number;
  now: number;
}

export interface WidgetProps {
  widget: Widget;
  scene: Scene;
}

export const COLOURS = 8;
export const colourAt = (place: number) => `--chart-${(place % COLOURS) + 1}`;
export const isFleet = (scene: Scene) => scene.heading.key.length > 0;

/** A member that has long been silent must not stretch the axis. */
export function reach(members: Member[]): [from: number, to: number] {
  const active = members.some((it) => !it.isStale) ? members.filter((it) => !it.isStale) : members;
  const from = Math.min(...active.map((it) => it.stretches[0]?.first ?? it.latest.time));
  return [from, Math.max(...active.map((it) => it.latest.time))];
}

export function fieldOf({ heading }: Scene, name = ""): Field {
  const unknown = { name, type: "float", description: null, unit: null, range: null };
  return heading.fields.find((it) => it.name === name) ?? unknown;
}

/** `oil_temperature` and `oilTemperature` read "Oil temperature". */
export function labelOf(name: string): string {
  const words = name.replace(/[_.]+/g, " ").replace(/(?<=[a-z])[A-Z](?=[a-z])/g, (it) => ` ${it.toLowerCase()}`);
  return words.trim().replace(/^[a-z](?![A-Z])/, (it) => it.toUpperCase()) || name;
}

/** Without its unit. */
export function figure(value: Reading | undefined, field: Field): string {
  if (value === null || value === undefined) return "–";
  if (field.type === "boolean" || typeof value === "boolean") return value ? "Yes" : "No";
  if (typeof value === "string") return value;
  if (field.type === "timestamp") return formatTime(value);
  // Five decimals of a degree find a place to the metre.
  return field.unit === "°" ? String(Number(value.toFixed(5))) : formatNumber(value);
}

export function withUnit(value: Reading | undefined, field: Field): string {
  const unit = typeof value === "number" && field.unit ? `${field.unit === "°" ? "" : " "}${field.unit}` : "";
  return figure(value, field) + unit;
}

export function numberOf(member: Member, field = ""): number | undefined {
  const value = member.latest.values.get(field);
  return typeof value === "number" ? value : undefined;
}

function boundOf(bound: Bound, member: Member | undefined): number | undefined {
  if (bound === null || typeof bound === "number") return bound ?? undefined;
  const value = member && numberOf(member, bound.field);
  return value === undefined ? undefined : value * bound.factor + bound.offset;
}

/** The next round number away from zero. */
function rounded(value: number): number {
  const size = 10 ** Math.floor(Math.log10(Math.abs(value)));
  return value && Math.sign(value) * size * ([1, 2, 5].find((it) => it * size >= Math.abs(value)) ?? 10);
}

/** The ends that the widget or else the field's range states, and round ones around `values` for the rest. */
export function scaleOf(widget: Widget, field: Field, values: number[], member?: Member): [number, number] {
  const min = boundOf(widget.min, member) ?? field.range?.min ?? rounded(Math.min(0, ...values));
  const max = boundOf(widget.max, member) ?? field.range?.max ?? rounded(Math.max(0, ...values));
  return [min, max > min ? max : min + 1];
}

export const share = (value: number, [min, max]: [number, number]) =>
  Math.min(1, Math.max(0, (value - min) / (max - min)));
