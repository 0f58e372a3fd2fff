import { useState } from "react";
import { QuantityField } from "../forms/QuantityField";
import { UnitPicker } from "../forms/UnitPicker";
import { Select, Stack, TextField } from "../ui";
import type { Form, Value } from "./api";
import styles from "./Knowledge.module.css";
import { COMMENT, QUANTITY, RANGE, UNIT, type Question, type Slot } from "./slots";
import { TermPicker } from "./TermPicker";

interface Props {
  question: Question;
  slot: Slot;
  /** The label and the description are shown once, with the first value. */
  isFirst: boolean;
  onChange: (value: Value) => void;
}

export const FORMS: { id: Form; label: string }[] = [
  { id: "quantity", label: "A quantity, with a unit" },
  { id: "number", label: "A number" },
  { id: "text", label: "Text" },
  { id: "boolean", label: "Yes or no" },
  { id: "link", label: "Another instance" },
];

const YES_OR_NO = [
  { id: "true", label: "Yes" },
  { id: "false", label: "No" },
];

export function ValueField({ question, slot: { value, fact }, isFirst, onChange }: Props) {
  const { property, shape } = question;
  const field = {
    label: value.language ? `${question.label} (${value.language})` : question.label,
    hideLabel: !isFirst && !value.language,
    description: isFirst ? question.description : undefined,
    className: styles.grow,
    value: value.text,
    onChange: (text: string) => onChange({ ...value, text }),
  };
  if (property === UNIT) return <UnitPicker {...field} />;
  if (property === RANGE && value.form === "link") return <RangeField {...field} />;
  // A name such as "5 A" reads as a quantity, and a limit may lack its unit.
  const form =
    ["text", "quantity", "number"].includes(value.form) && shape.form === "quantity" ? "quantity" : value.form;
  switch (form === "quantity" && shape.form === "text" ? "text" : form) {
    case "quantity":
      return (
        <QuantityField
          {...field}
          like={shape.unit ? [shape.unit] : undefined}
          onChange={(text: string) => onChange({ form: "quantity", text })}
        />
      );
    case "number":
      return (
        <TextField
          {...field}
          inputMode="decimal"
          error={Number.isNaN(Number(value.text)) ? "Write a number, like 12 or 0.5." : undefined}
        />
      );
    case "boolean":
      return <Select {...field} options={YES_OR_NO} />;
    case "link":
      return (
        <TermPicker
          {...field}
          kind={fact?.target ?? shape.kind ?? "instance"}
          ofClass={shape.class}
          allowNew={shape.kind !== "instance"}
        />
      );
    case "structure":
      return (
        <TextField {...field} isReadOnly mono description="This value has parts, which only the YAML can change." />
      );
    default:
      return (
        <TextField
          {...field}
          multiline={property === COMMENT || fact?.value.text.includes("\n")}
          rows={2}
          onChange={(text) => onChange({ ...value, form: "text", text })}
        />
      );
  }
}

const RANGES: Partial<Record<Form, string>> = {
  quantity: QUANTITY,
  number: "xsd:decimal",
  text: "xsd:string",
  boolean: "xsd:boolean",
};

function RangeField({
  value,
  onChange,
  className,
  ...field
}: {
  label: string;
  className?: string;
  value: string;
  onChange: (text: string) => void;
}) {
  const [isLink, setLink] = useState(false);
  const plain = FORMS.find(({ id }) => RANGES[id] === value)?.id;
  const isOther = !plain && value.startsWith("xsd:");
  const options = isOther ? [...FORMS, { id: "structure" as const, label: value }] : FORMS;
  const form = plain ?? (isOther ? "structure" : value || isLink ? "link" : null);
  const choose = (chosen: Form) => {
    setLink(chosen === "link");
    if (chosen !== form) onChange(RANGES[chosen] ?? "");
  };
  return (
    <Stack gap={2} className={className}>
      <Select {...field} options={options} value={form} onChange={choose} />
      {form === "link" && <TermPicker kind="class" label="Of class" value={value} onChange={onChange} allowNew />}
    </Stack>
  );
}
