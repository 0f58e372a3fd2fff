import clsx from "clsx";
import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import styles from "./fields.module.css";
import { Prose } from "./Prose";

export interface FieldProps {
  label: string;
  /** The label is then only for screen readers. */
  hideLabel?: boolean;
  description?: ReactNode;
  error?: string | null;
  placeholder?: string;
  className?: string;
}

/** Parts a field's props into those of its react-aria root and those of the `Field` inside it. */
export function splitField<Props extends FieldProps>({
  label,
  hideLabel,
  description,
  error,
  className,
  ...rest
}: Props) {
  const root = {
    className: clsx(styles.field, className),
    isInvalid: Boolean(error),
    validationBehavior: "aria" as const,
    ...rest,
  };
  return [root, { label, hideLabel, description, error }] as const;
}

/** The words around a control. */
export function Field({ label, hideLabel, description, error, children }: FieldProps & { children: ReactNode }) {
  return (
    <>
      <aria.Label className={hideLabel ? "visually-hidden" : styles.label}>{label}</aria.Label>
      {children}
      <aria.FieldError className={styles.error}>{error && <Prose>{error}</Prose>}</aria.FieldError>
      {description && (
        <aria.Text slot="description" className={styles.description}>
          {description}
        </aria.Text>
      )}
    </>
  );
}
