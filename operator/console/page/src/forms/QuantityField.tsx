import type { ReactNode } from "react";

import { TextField } from "../ui";
import styles from "./forms.module.css";
import { showText, splitQuantity, useTyped, type Measure } from "./typing";
import { UnitPicker } from "./UnitPicker";
import { useUnits } from "./units";

interface Props {
  label: string;
  /** "80 °C", a bare number, or "" for none. */
  value: string;
  onChange: (quantity: string) => void;
  /** The units to which it must convert. A new number gets the first. */
  like?: readonly string[];
  description?: ReactNode;
  error?: string | null;
  placeholder?: string;
  className?: string;
}

const join = ({ number, unit }: Measure) => number.trim() && `${number.trim()} ${unit.trim()}`.trim();

export function QuantityField({ label, value, onChange, like, className, ...words }: Props) {
  const [typed, type] = useTyped(
    value,
    (quantity) => onChange(showText(quantity)),
    (quantity) => splitQuantity(showText(quantity)),
    join,
  );
  const usual = useUnits(like).find((unit) => unit.same === 0)?.id ?? like?.[0] ?? "";
  const typeNumber = (number: string) => {
    // A unit that is typed behind the number takes the place of the picker's.
    const unit = splitQuantity(number).unit ? "" : typed.unit || (typed.number ? "" : usual);
    type({ number, unit });
  };
  return (
    <div className={className ? `${styles.measure} ${className}` : styles.measure}>
      <TextField
        {...words}
        className={styles.amount}
        label={label}
        value={typed.number}
        onChange={typeNumber}
        onBlur={() => splitQuantity(typed.number).unit && type(splitQuantity(typed.number))}
      />
      <UnitPicker
        hideLabel
        className={styles.unit}
        label={`Unit of ${label}`}
        like={like}
        placeholder={splitQuantity(typed.number).unit || usual || "Unit"}
        value={typed.unit}
        onChange={(unit) => type({ ...typed, unit })}
      />
    </div>
  );
}
