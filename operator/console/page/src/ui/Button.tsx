import clsx from "clsx";
import { LoaderCircle, Upload, type LucideIcon } from "lucide-react";
import type { ReactNode, Ref } from "react";
import * as aria from "react-aria-components";
import styles from "./Button.module.css";

interface Look {
  variant?: "primary" | "secondary" | "quiet" | "danger";
  size?: "small" | "medium";
  icon?: LucideIcon;
  className?: string;
  children?: ReactNode;
}

export type ButtonProps = Look & Omit<aria.ButtonProps, keyof Look> & { ref?: Ref<HTMLButtonElement> };

const classes = ({ variant = "secondary", size, className }: Look) =>
  clsx(styles.button, styles[variant], size === "small" && styles.small, className);

export function Button({ variant, size, icon: Icon, className, children, ...props }: ButtonProps) {
  return (
    <aria.Button {...props} className={classes({ variant, size, className })}>
      {props.isPending ? <LoaderCircle className={styles.spinning} /> : Icon && <Icon />}
      {children}
    </aria.Button>
  );
}

export function IconButton({ label, className, ...props }: ButtonProps & { icon: LucideIcon; label: string }) {
  return (
    <Tooltip text={label}>
      <Button variant="quiet" aria-label={label} className={clsx(styles.square, className)} {...props} />
    </Tooltip>
  );
}

export function LinkButton({
  variant,
  size,
  icon: Icon,
  className,
  children,
  ...props
}: Look & Omit<aria.LinkProps, keyof Look>) {
  return (
    <aria.Link {...props} className={classes({ variant, size, className })}>
      {Icon && <Icon />}
      {children}
    </aria.Link>
  );
}

export function Link({ className, ...props }: Omit<aria.LinkProps, "className"> & { className?: string }) {
  return <aria.Link {...props} className={clsx(styles.link, className)} />;
}

export function FileButton({
  accept,
  onFile,
  ...props
}: ButtonProps & { accept?: string[]; onFile: (file: File) => void }) {
  return (
    <aria.FileTrigger acceptedFileTypes={accept} onSelect={(files) => files?.[0] && onFile(files[0])}>
      <Button icon={Upload} {...props} />
    </aria.FileTrigger>
  );
}

interface TooltipProps extends Pick<aria.TooltipProps, "placement"> {
  text: ReactNode;
  isDisabled?: boolean;
  /** One of the kit's buttons or links. */
  children: ReactNode;
}

export function Tooltip({ text, placement, isDisabled, children }: TooltipProps) {
  return (
    <aria.TooltipTrigger delay={500} closeDelay={100} isDisabled={isDisabled}>
      {children}
      <aria.Tooltip className={styles.tooltip} placement={placement} offset={6}>
        {text}
      </aria.Tooltip>
    </aria.TooltipTrigger>
  );
}
