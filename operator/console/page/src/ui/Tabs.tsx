import clsx from "clsx";
import type { ReactNode } from "react";
import * as aria from "react-aria-components";
import styles from "./Tabs.module.css";

interface Props<Id extends string> {
  label: string;
  tabs: { id: Id; label: ReactNode; content: ReactNode }[];
  value?: Id;
  onChange?: (id: Id) => void;
  className?: string;
}

export function Tabs<Id extends string>({ label, tabs, value, onChange, className }: Props<Id>) {
  return (
    <aria.Tabs
      className={clsx(styles.tabs, className)}
      selectedKey={value}
      onSelectionChange={(id) => onChange?.(id as Id)}
    >
      <aria.TabList aria-label={label} className={styles.list}>
        {tabs.map((tab) => (
          <aria.Tab key={tab.id} id={tab.id} className={styles.tab}>
            {tab.label}
          </aria.Tab>
        ))}
      </aria.TabList>
      {tabs.map((tab) => (
        <aria.TabPanel key={tab.id} id={tab.id} className={styles.panel}>
          {tab.content}
        </aria.TabPanel>
      ))}
    </aria.Tabs>
  );
}
