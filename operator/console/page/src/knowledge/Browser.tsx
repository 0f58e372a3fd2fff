import { Plus } from "lucide-react";
import { useState } from "react";
import { Button, Empty, SearchField, Select } from "../ui";
import { useDebounced } from "../ui/useDebounced";
import { TYPING_MS, type Overview, type Summary, type TermKind } from "./api";
import styles from "./Knowledge.module.css";
import { TermPicker } from "./TermPicker";
import { TermTree } from "./TermTree";
import { TermView, type Actions } from "./TermView";
import { KINDS } from "./words";

interface Props {
  kind: TermKind;
  overview: Overview;
  term?: string;
  onOpen: (term: Summary) => void;
  /** None for a user who may only look. */
  actions?: Actions;
}

export function Browser({ kind, overview, term, onOpen, actions }: Props) {
  const { plural, icon, meaning } = KINDS[kind];
  const [text, setText] = useState("");
  const [chosen, setFrom] = useState<string>();
  const [ofClass, setClass] = useState("");
  const q = useDebounced(text.trim(), TYPING_MS);
  const hasOthers = kind !== "instance" || overview.graphs.some(({ documents }) => documents.length > 0);
  // A search looks everywhere unless it is told otherwise.
  const from = chosen ?? (q || ofClass || (!overview.ours[kind] && hasOthers) ? "all" : "ours");
  const isTree = kind !== "instance" && !q;
  const scopes = [
    { id: "ours", label: "Our own", description: "What this namespace describes or uses" },
    { id: "all", label: "Everything" },
    ...overview.graphs.map(({ name, documents }) => ({
      id: `graph:${name}`,
      label: name,
      description: documents.length ? "Imported" : "A graph of this namespace",
    })),
    { id: "builtIn", label: "Built in" },
  ];
  const search = { kind, q, class: ofClass, from: from === "all" ? "" : from, below: isTree ? "" : undefined };
  const create = actions && (
    <Button icon={Plus} onPress={() => actions.create({ kind })}>
      New {kind}
    </Button>
  );

  return (
    <div className={styles.browser}>
      <section className={styles.finder} aria-label={`Find ${plural}`}>
        <div className={styles.filters}>
          <SearchField label={`Search ${plural}`} value={text} onChange={setText} />
          <Select label="Show" hideLabel options={scopes} value={from} onChange={setFrom} />
          {kind === "instance" && (
            <TermPicker
              kind="class"
              label="Of class"
              hideLabel
              placeholder="Any class"
              value={ofClass}
              onChange={setClass}
            />
          )}
        </div>
        <TermTree key={from} search={search} current={term} onOpen={onOpen} />
      </section>
      <div>
        {term ? (
          <TermView key={term} id={term} actions={actions} />
        ) : (
          <Empty
            icon={icon}
            title={overview.ours[kind] ? `Choose one of the ${plural}` : `No ${plural} of your own yet`}
            action={create}
          >
            {meaning}
          </Empty>
        )}
      </div>
    </div>
  );
}
