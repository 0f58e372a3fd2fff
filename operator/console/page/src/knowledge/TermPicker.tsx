import { useState, type ReactNode } from "react";
import { ComboBox, type Option } from "../ui";
import { useKnown, useMatches, type Summary, type TermKind } from "./api";
import { coin } from "./words";

interface Props {
  kind: TermKind;
  label: string;
  /** `prefix:name` or an IRI; empty for none. */
  value: string | null | undefined;
  onChange: (term: string) => void;
  /** Only the instances of this class. */
  ofClass?: string;
  /** Also offers a term that nothing knows yet, made from what was typed. */
  allowNew?: boolean;
  description?: ReactNode;
  error?: string | null;
  placeholder?: string;
  hideLabel?: boolean;
  isDisabled?: boolean;
  className?: string;
}

const option = ({ id, label, above }: Summary): Option => ({ id, label, description: [id, ...above].join(" · ") });

/** Picks a class, a property or an instance from the namespace's knowledge, by its label. */
export function TermPicker({ kind, value, onChange, ofClass, allowNew, placeholder, error, ...field }: Props) {
  const [typed, setTyped] = useState<string>();
  const [isUsed, setUsed] = useState(false);
  const chosen = useKnown(value ?? "");
  const matches = useMatches({ kind, q: typed, class: ofClass }, isUsed);
  const shown = chosen?.label ?? value ?? "";

  const options = matches.data?.terms.map(option) ?? [];
  const text = typed?.trim() ?? "";
  const coined = /^\S*:\S+$/.test(text) ? text : coin(text, kind, matches.data?.prefix);
  const isTaken = options.some(({ id, label }) => id === coined || label.toLowerCase() === text.toLowerCase());
  if (allowNew && coined && !isTaken) options.push({ id: coined, label: `New ${kind}: ${text}`, description: coined });

  const choose = (term: string) => {
    setTyped(undefined);
    if (term !== (value ?? "")) onChange(term);
  };
  return (
    <ComboBox
      {...field}
      filtered
      options={options}
      value={value || null}
      inputValue={typed ?? shown}
      onInputChange={setTyped}
      onChange={choose}
      onClear={() => choose("")}
      onFocus={() => setUsed(true)}
      onBlur={() => setTyped(undefined)}
      placeholder={placeholder ?? "Search…"}
      error={error ?? matches.error?.message}
      empty={matches.isFetching ? "Searching…" : `No ${kind} matches`}
    />
  );
}
