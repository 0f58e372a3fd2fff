import { useState, type ReactNode } from "react";

import { ComboBox } from "../ui";
import { useUnits } from "./units";

interface Props {
  label: string;
  value: string;
  onChange: (unit: string) => void;
  /** Only units that convert to one of these are listed. Any can be typed. */
  like?: readonly string[];
  hideLabel?: boolean;
  description?: ReactNode;
  error?: string | null;
  placeholder?: string;
  className?: string;
}

export function UnitPicker({ value, onChange, like, placeholder = "Unit", ...words }: Props) {
  const units = useUnits(like);
  const [isTyping, setTyping] = useState(false);
  const typed = value.trim().toLowerCase();
  const chosen = units.find((unit) => unit.id === value);
  const matching = units.filter((unit) => `${unit.id} ${unit.name} ${unit.measures}`.toLowerCase().includes(typed));
  const options = (isTyping && !chosen ? matching : units).map(({ id, name, measures }) => ({
    id,
    label: id,
    description: [name, !like?.length && measures.replace(/^an? /, "")].filter(Boolean).join(" · "),
  }));
  const change = (unit: string) => unit !== value && onChange(unit);
  return (
    <ComboBox
      {...words}
      filtered
      allowsCustomValue
      placeholder={placeholder}
      options={options}
      value={chosen?.id}
      inputValue={value}
      onChange={change}
      onInputChange={(text) => {
        setTyping(true);
        change(text);
      }}
      onOpenChange={(isOpen, cause) => isOpen && cause === "manual" && setTyping(false)}
      onBlur={() => setTyping(false)}
    />
  );
}
