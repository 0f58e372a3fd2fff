import clsx from "clsx";
import { Check } from "lucide-react";
import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import styles from "./toggles.module.css";

type Props<Base> = Omit<Base, "className" | "children"> & { className?: string; children?: ReactNode };

export function Switch({ className, children, ...props }: Props<aria.SwitchProps>) {
  return (
    <aria.Switch {...props} className={clsx(styles.toggle, className)}>
      <span className={styles.track} />
      {children}
    </aria.Switch>
  );
}

export function Checkbox({ className, children, ...props }: Props<aria.CheckboxProps>) {
  return (
    <aria.Checkbox {...props} className={clsx(styles.toggle, className)}>
      <span className={styles.box}>
        <Check size={12} />
      </span>
      {children}
    </aria.Checkbox>
  );
}
