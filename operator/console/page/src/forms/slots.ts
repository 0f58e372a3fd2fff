// What every control is given, and how it hands a part of that to the controls inside it.

import { createContext, useContext, type ReactNode } from "react";

import type { Choice, DraftDiagnostic, Offered } from "../editor/planning";
import { getIn, withValue, type Value } from "../manifest";
import type { ElementSpec } from "./description";

export type Remark = Pick<DraftDiagnostic, "severity" | "code" | "message" | "help" | "at" | "unfinished">;

/** A place for a value. */
export interface Slot {
  value: Value | undefined;
  onChange: (value: Value | undefined) => void;
  /** From `with`. */
  path: readonly (string | number)[];
  /** Those about it, with `at` starting here. */
  remarks: Remark[];
}

export interface ControlProps extends Slot {
  label: string;
  description?: ReactNode;
  error?: string;
  placeholder?: string;
}

export interface Offers {
  element?: ElementSpec;
  offered: Record<string, Offered>;
  inputs: (Choice[] | null)[];
  ports?: string[];
}

export const OffersContext = createContext<Offers>({ offered: {}, inputs: [] });
export const useOffers = () => useContext(OffersContext);

/** The names of the step's inputs. */
export function usePorts(): string[] {
  const { element, ports } = useOffers();
  return ports ?? element?.inputs?.filter((input) => !input.separate).map((input) => input.name) ?? [];
}

export const referenceOf = (path: Slot["path"]) => path.filter((key) => typeof key === "string").join(".");

export function useOffered(path: Slot["path"]): Offered {
  const { offered } = useOffers();
  const key = [path.join("."), referenceOf(path)].find((key) => Object.hasOwn(offered, key));
  return (key && offered[key]) || {};
}

export const remarksAt = (remarks: Remark[], key: string | number) =>
  remarks.filter(({ at }) => at[0] === String(key)).map((remark) => ({ ...remark, at: remark.at.slice(1) }));

export function inside(slot: Slot, key: string | number): Slot {
  return {
    value: getIn(slot.value, [key]) ?? undefined,
    onChange: (value) => slot.onChange(withValue(slot.value, [key], value)),
    path: [...slot.path, key],
    remarks: remarksAt(slot.remarks, key),
  };
}

/** A single value stands for a list of one. */
export const itemsOf = (value: Value | undefined): Value[] =>
  value == null ? [] : Array.isArray(value) ? value : [value];

/** The words of a control, for the kit's fields. */
export const wordsOf = ({ label, description, error, placeholder }: ControlProps) => ({
  label,
  description,
  error,
  ...(placeholder && { placeholder }),
});

/** Advice on how to write YAML is of no use beside a control. */
export const sentenceOf = ({ message, help }: Remark) =>
  help && !/\bwrite `/i.test(help) ? `${message} ${help}` : message;

export const errorOf = (remarks: Remark[]) =>
  [...new Set(remarks.filter((it) => it.severity === "error" && !it.unfinished).map(sentenceOf))].join(" ") ||
  undefined;
