import clsx from "clsx";
import { Search, X } from "lucide-react";
import type { Ref } from "react";
import * as aria from "react-aria-components";
import { Field, splitField, type FieldProps } from "./Field";
import styles from "./fields.module.css";

type Props<Base> = FieldProps & Omit<Base, "className" | "children">;

export function TextField({
  multiline,
  rows = 3,
  mono,
  placeholder,
  ...props
}: Props<aria.TextFieldProps> & { multiline?: boolean; rows?: number; mono?: boolean }) {
  const [root, words] = splitField(props);
  const input = { className: clsx(styles.input, mono && "mono"), placeholder };
  return (
    <aria.TextField autoComplete="off" spellCheck={mono ? "false" : undefined} {...root}>
      <Field {...words}>{multiline ? <aria.TextArea rows={rows} {...input} /> : <aria.Input {...input} />}</Field>
    </aria.TextField>
  );
}

export function NumberField({ placeholder, ...props }: Props<aria.NumberFieldProps>) {
  const [root, words] = splitField(props);
  // By default it would round what was typed to three decimals.
  return (
    <aria.NumberField formatOptions={{ maximumFractionDigits: 20, useGrouping: false }} isWheelDisabled {...root}>
      <Field {...words}>
        <aria.Input className={styles.input} placeholder={placeholder} />
      </Field>
    </aria.NumberField>
  );
}

export function SearchField({
  placeholder,
  inputRef,
  ...props
}: Props<aria.SearchFieldProps> & { inputRef?: Ref<HTMLInputElement> }) {
  const [root, words] = splitField({ hideLabel: true, ...props });
  return (
    <aria.SearchField autoComplete="off" {...root}>
      <Field {...words}>
        <div className={styles.group}>
          <Search className={styles.leading} size={16} />
          <aria.Input ref={inputRef} className={styles.input} placeholder={placeholder ?? props.label} />
          <aria.Button className={clsx(styles.trailing, styles.clear)}>
            <X size={14} />
          </aria.Button>
        </div>
      </Field>
    </aria.SearchField>
  );
}
