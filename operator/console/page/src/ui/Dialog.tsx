import { useMutation } from "@tanstack/react-query";
import clsx from "clsx";
import { X } from "lucide-react";
import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import { Button } from "./Button";
import styles from "./Dialog.module.css";
import { ProblemNote } from "./notes";

interface Props {
  title: string;
  isOpen?: boolean;
  onClose: () => void;
  /** It holds work that one Escape too many must not throw away. Its buttons still close it. */
  hasChanges?: boolean;
  size?: "small" | "medium" | "large";
  footer?: ReactNode;
  children: ReactNode;
}

export function Dialog({ title, isOpen = true, onClose, hasChanges, size = "medium", footer, children }: Props) {
  return (
    <aria.ModalOverlay
      className={styles.overlay}
      isOpen={isOpen}
      isKeyboardDismissDisabled={hasChanges}
      onOpenChange={(open) => open || onClose()}
    >
      <aria.Modal className={clsx(styles.modal, styles[size])}>
        <aria.Dialog className={styles.dialog}>
          <div className={styles.header}>
            <aria.Heading slot="title">{title}</aria.Heading>
            <Button variant="quiet" size="small" icon={X} aria-label="Close" onPress={onClose} />
          </div>
          <div className={styles.body}>{children}</div>
          {footer && <div className={styles.footer}>{footer}</div>}
        </aria.Dialog>
      </aria.Modal>
    </aria.ModalOverlay>
  );
}

interface ConfirmProps extends Omit<Props, "size" | "footer"> {
  /** The button's words, such as "Delete". */
  action: string;
  variant?: "danger" | "primary";
  /** If it fails, the dialog stays and says why. */
  onConfirm: () => unknown;
}

export function Confirm({ action, variant = "danger", onConfirm, onClose, children, ...props }: ConfirmProps) {
  const confirm = useMutation({ mutationFn: async () => onConfirm(), onSuccess: onClose });
  const cancel = () => {
    confirm.reset();
    onClose();
  };
  const footer = (
    <>
      <Button autoFocus onPress={cancel}>
        Cancel
      </Button>
      <Button variant={variant} isPending={confirm.isPending} onPress={() => confirm.mutate()}>
        {action}
      </Button>
    </>
  );
  return (
    <Dialog {...props} size="small" onClose={cancel} footer={footer}>
      <div>{children}</div>
      <ProblemNote problem={confirm.error} />
    </Dialog>
  );
}
