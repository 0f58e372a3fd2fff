import { Plus, Trash2 } from "lucide-react";
import { useState, type ReactNode } from "react";
import { Button as Trigger, Disclosure, DisclosurePanel } from "react-aria-components";

import { Problem } from "../../api";
import type { Path, Value } from "../../manifest";
import { Button, IconButton } from "../../ui";
import { useForm } from "./draft";
import styles from "./form.module.css";

export const Grid = ({ children }: { children: ReactNode }) => <div className={styles.grid}>{children}</div>;

export const Hint = ({ children }: { children: ReactNode }) => <p className={styles.hint}>{children}</p>;

/** The server puts the labels of controls in these quotes. */
export const namesControl = (error: unknown) =>
  error instanceof Problem && `${error.message}${error.help}`.includes("“");

/** What few people need. It opens by itself once something in it needs attention. */
export function More({ label, isNeeded, children }: { label: ReactNode; isNeeded?: boolean; children: ReactNode }) {
  const [isOpen, setOpen] = useState(false);
  const [wasNeeded, setWasNeeded] = useState(false);
  if (Boolean(isNeeded) !== wasNeeded) {
    setWasNeeded(!wasNeeded);
    if (isNeeded) setOpen(true);
  }
  return (
    <Disclosure className={styles.more} isExpanded={isOpen} onExpandedChange={setOpen}>
      <Trigger slot="trigger">{label}</Trigger>
      <DisclosurePanel>{isOpen && <div className={styles.panel}>{children}</div>}</DisclosurePanel>
    </Disclosure>
  );
}

interface ItemsProps {
  at: Path;
  /** What one is called, such as "input". */
  noun: string;
  add: string;
  fresh: (others: Value[]) => Value;
  children: (item: Path) => ReactNode;
}

/** A list of the manifest, with a box for each item. */
export function Items({ at, noun, add, fresh, children }: ItemsProps) {
  const form = useForm();
  const items = form.listAt(at);
  return (
    <div className={styles.items}>
      {items.map((_, index) => {
        const title = `${noun} ${form.textAt([...at, index, "name"]) || index + 1}`;
        const remove = () => form.set(items.length === 1 ? at : [...at, index], undefined);
        return (
          <div key={index} role="group" aria-label={title} className={styles.item}>
            <div className={styles.body}>{children([...at, index])}</div>
            <IconButton icon={Trash2} label={`Remove ${title}`} onPress={remove} />
          </div>
        );
      })}
      <div>
        <Button size="small" icon={Plus} onPress={() => form.set([...at, items.length], fresh(items))}>
          {add}
        </Button>
      </div>
    </div>
  );
}
