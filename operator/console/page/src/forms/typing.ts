// Between what is typed and what a manifest holds.

import { useState } from "react";

import { equal, type Value } from "../manifest";

/** Keeps what is typed, such as "1.", for as long as it stands for `value`. */
export function useTyped<Typed>(
  value: Value | undefined,
  onChange: (value: Value | undefined) => void,
  show: (value: Value | undefined) => Typed,
  read: (typed: Typed) => Value | undefined,
): [Typed, (typed: Typed) => void] {
  const [held, hold] = useState({ typed: show(value), seen: value });
  if (!equal(value, held.seen)) {
    hold({ typed: equal(read(held.typed) ?? "", value ?? "") ? held.typed : show(value), seen: value });
  }
  const type = (typed: Typed) => {
    hold({ typed, seen: value });
    if (!equal(read(typed), value)) onChange(read(typed));
  };
  return [held.typed, type];
}

export const showText = (value: Value | undefined) => (value == null ? "" : String(value));
export const readText = (text: string) => (text === "" ? undefined : text);

const NUMBER = /^[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?$/i;

/** Text that is no number stays text, for the planner to say what is wrong with it. */
export function readNumber(typed: string): Value | undefined {
  const text = typed.trim();
  if (!NUMBER.test(text) || !Number.isFinite(Number(text))) return readText(text);
  return /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
}

export interface Measure {
  number: string;
  unit: string;
}

/** "176 °F" and "80°C" in two parts. Anything else is all number. */
export function splitQuantity(text: string): Measure {
  const [, number, unit] = /^([+−-]?[\d.,]+(?:e[+-]?\d+)?)\s*(.*)$/is.exec(text.trim()) ?? [];
  return { number: number ?? text, unit: unit ?? "" };
}

const SPANS: Record<string, string> = { min: "m", event: "events" };

/** Nothing for a duration of several parts, such as "1h30m". */
export function splitDuration(text: string): Measure | undefined {
  const [, number, unit] = /^(.*?)\s*(ms|min|events?|[smhd])$/.exec(text) ?? [];
  if (number === undefined || unit === undefined || /\d[a-z]+\d/.test(number)) return undefined;
  return { number, unit: SPANS[unit] ?? unit };
}

export function joinDuration({ number, unit }: Measure): string | undefined {
  const amount = number.trim();
  if (!amount) return undefined;
  if (unit !== "events" && /^\d+$/.test(amount)) return amount + unit;
  // A fraction is read as a quantity, in which `m` is the metre.
  return `${amount} ${unit === "m" ? "min" : unit}`;
}
