import { useId, type ReactNode } from "react";

import { Prose } from "../../ui";
import styles from "../forms.module.css";
import type { ControlProps } from "../slots";

type Props = Pick<ControlProps, "label" | "description" | "error"> & { children: ReactNode };

/** Several controls under one label. */
export function Group({ label, description, error, children }: Props) {
  const id = useId();
  return (
    <div role="group" aria-labelledby={id} aria-describedby={`${id}-words`} className={styles.group}>
      <span id={id} className={styles.label}>
        {label}
      </span>
      {children}
      <div id={`${id}-words`}>
        {error && (
          <p className={styles.error}>
            <Prose>{error}</Prose>
          </p>
        )}
        {description && <p className={styles.hint}>{description}</p>}
      </div>
    </div>
  );
}
