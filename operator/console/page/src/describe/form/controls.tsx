// Controls that each show and edit one place of the manifest, with the planner's error for that place.

import { useState, type ReactNode } from "react";

import { QuantityField } from "../../forms/QuantityField";
import { UnitPicker } from "../../forms/UnitPicker";
import { TermPicker } from "../../knowledge/TermPicker";
import { equal, inline, read, type Path, type Value } from "../../manifest";
import { Checkbox, Select, TextField } from "../../ui";
import { useForm } from "./draft";

interface Bound {
  at: Path;
  label: string;
  description?: string;
  /** Its key stays when it is emptied. */
  isRequired?: boolean;
}

export interface Option {
  id: string;
  label: string;
  description?: string;
}

export const optionsOf = (labels: Record<string, string>): Option[] =>
  Object.entries(labels).map(([id, label]) => ({ id, label }));

const spelled = (value: Value | undefined) =>
  value === undefined || value === null ? "" : typeof value === "string" ? value : inline(value);

function useText(at: Path, isRequired = false) {
  const form = useForm();
  const onChange = (text: string) => form.set(at, text === "" && !isRequired ? undefined : text);
  // What is only not filled in yet is no mistake to mark in red.
  return { value: spelled(form.at(at)), onChange, error: form.at(at) === "" ? undefined : form.errorAt(at) };
}

type TextProps = Bound & {
  placeholder?: string;
  mono?: boolean;
  multiline?: boolean;
  onChange?: (text: string) => void;
};

export function Text({ at, isRequired, ...props }: TextProps) {
  return <TextField {...useText(at, isRequired)} {...props} />;
}

export function Unit({ at, ...props }: Bound) {
  return <UnitPicker {...props} {...useText(at)} />;
}

export function Quantity({ at, ...props }: Bound & { like?: string[] }) {
  return <QuantityField {...props} {...useText(at)} />;
}

export function Term({ at, isRequired, ...props }: Bound & { kind: "class" | "property" | "instance" }) {
  return <TermPicker allowNew {...props} {...useText(at, isRequired)} />;
}

const UNSTATED = "(unstated)";

type ChoiceProps = Bound & {
  options: Option[];
  /** The label of the choice that leaves it out. */
  unstated?: string;
  /** What it is when it is left out. */
  implied?: string;
  onChange?: (id: string) => void;
};

export function Choice({ at, options, unstated, implied, onChange, ...props }: ChoiceProps) {
  const { value, error, onChange: set } = useText(at);
  const unknown = value && !options.some(({ id }) => id === value) ? [{ id: value, label: value }] : [];
  return (
    <Select
      {...props}
      options={[...(unstated ? [{ id: UNSTATED, label: unstated }] : []), ...options, ...unknown]}
      value={value || implied || (unstated ? UNSTATED : null)}
      onChange={(id) => (onChange ?? set)(id === UNSTATED || id === implied ? "" : id)}
      error={error}
    />
  );
}

export function Toggle({ at, children }: { at: Path; children: ReactNode }) {
  const form = useForm();
  return (
    <Checkbox isSelected={form.at(at) === true} onChange={(isOn) => form.set(at, isOn || undefined)}>
      {children}
    </Checkbox>
  );
}

/** A number or a truth if it reads as one, and else the text. */
function scalar(text: string): Value {
  return /^(-?\d+(\.\d+)?([eE][+-]?\d+)?|true|false)$/.test(text) && !/^-?0\d/.test(text) ? (read(text) ?? text) : text;
}

type TypedProps = Bound & {
  placeholder?: string;
  /** It is a list, with commas between its items. */
  many?: boolean;
  /** `1` is text here, and no number. */
  isText?: boolean;
};

/** What is being typed, such as `1.` or `a,`, stays on the screen as long as it means what the manifest has. */
export function Typed({ at, many, isText, isRequired, ...props }: TypedProps) {
  const form = useForm();
  const [typed, setTyped] = useState("");
  const one = (text: string) => (isText ? text : scalar(text));
  const meaning = (text: string) => {
    const items = (many ? text.split(",") : [text]).map((item) => item.trim()).filter(Boolean);
    return many && (items.length > 0 || isRequired) ? items.map(one) : items.map(one)[0];
  };
  const value = form.at(at);
  const stored = Array.isArray(value) && many ? value.map(spelled).join(", ") : spelled(value);
  return (
    <TextField
      {...props}
      value={equal(meaning(typed), value) ? typed : stored}
      onChange={(text) => {
        setTyped(text);
        form.set(at, meaning(text));
      }}
      error={form.errorAt(at)}
    />
  );
}
