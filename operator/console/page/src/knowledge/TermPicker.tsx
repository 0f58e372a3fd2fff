import { useState, type ReactNode } from "react";
import { ComboBox, type Option } from "../ui";
import { useKnown, useMatches, type Name, type Summary, type TermKind } from "./api";
import { coin } from "./words";

interface Props {
  kind: TermKind;
  label: string;
  /** `prefix:name` or an IRI; empty for none. */
  value: string | null | undefined;
  onChange: (term: string) => void;
  /** Follows `onChange`, with the label too. */
  onPick?: (term: Name) => void;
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
export function TermPicker({ kind, value, onChange, onPick, ofClass, allowNew, placeholder, error, ...field }: Props) {
  const [typed, setTyped] = useState<string>();
  const [isUsed, setUsed] = useState(false);
  const [picked, setPicked] = useState<Name>();
  const known = useKnown(value ?? "");
  const { query: matches, isCurrent } = useMatches({ kind, q: typed, class: ofClass }, isUsed);
  // The list would open again if the text changed after a choice, so that does not wait for the server's label.
  const shown = (picked?.id === value ? picked : known)?.label ?? value ?? "";

  const text = typed?.trim() ?? "";
  // The built-in instances, such as `epa:null`, are nothing that a plant has.
  const isOffered = ({ source }: Summary) => kind !== "instance" || text !== "" || source.origin !== "builtIn";
  const options = matches.data?.terms.filter(isOffered).map(option) ?? [];
  const coined = /^\S*:\S+$/.test(text) ? text : coin(text, kind, matches.data?.prefix);
  const isTaken = options.some(({ id, label }) => id === coined || label.toLowerCase() === text.toLowerCase());
  if (allowNew && isCurrent && coined && !isTaken)
    options.push({ id: coined, label: `New ${kind}: ${text}`, description: coined });

  const choose = (term: string) => {
    setTyped(undefined);
    if (term === (value ?? "")) return;
    const name = matches.data?.terms.find(({ id }) => id === term) ?? { id: term, label: text };
    setPicked(name);
    onChange(term);
    onPick?.(name);
  };
  const type = (text: string) => {
    setTyped(text);
    if (!text && value) onChange("");
  };
  // A name that was typed in full counts without a click. A new property takes one, or a typo would become a meaning.
  const leave = () => {
    const named = options.filter(({ label }) => label.toLowerCase() === text.toLowerCase());
    const [meant, ...others] = kind === "class" && allowNew && !isTaken && options.length === 1 ? options : named;
    if (text && isCurrent && meant && others.length === 0 && (isTaken || meant.id === coined)) choose(meant.id);
    else setTyped(undefined);
  };
  return (
    <ComboBox
      {...field}
      filtered
      options={options}
      value={value || null}
      inputValue={typed ?? shown}
      onInputChange={type}
      onChange={choose}
      onFocus={() => setUsed(true)}
      onBlur={leave}
      placeholder={placeholder ?? "Search…"}
      error={error ?? matches.error?.message}
      empty={isCurrent ? `No ${kind} matches` : "Searching…"}
    />
  );
}
