import { SearchX } from "lucide-react";
import { useState, type ReactNode } from "react";

import { Button, Card, Empty, formatAgo, Link, Prose, Row, SearchField, Segmented, Table, type Column } from "../ui";
import { StandingBadge } from "./notes";
import styles from "./Overview.module.css";
import { isTrouble, matches, troubleFirst, type Standing } from "./standing";

export interface Entry {
  name: string;
  href: string;
  title?: string;
  description?: string;
  standing: Standing;
  /** What else a search finds it by. */
  words: (string | undefined)[];
}

interface Props<It> {
  noun: "pipelines" | "streams";
  entries: It[];
  columns: Column<It>[];
  empty: ReactNode;
}

const AT_FIRST = 100;

/** All pipelines or all streams, trouble first. */
export function Overview<It extends Entry>({ noun, entries, columns, empty }: Props<It>) {
  const [search, setSearch] = useState("");
  const [group, setGroup] = useState<"all" | "trouble">("all");
  const [most, setMost] = useState(AT_FIRST);
  if (!entries.length) return <Card>{empty}</Card>;

  const found = entries.filter(({ name, title, description, standing, words }) =>
    matches(search, [name, title, description, standing.label, standing.message, ...words]),
  );
  const troubled = found.filter(({ standing }) => isTrouble(standing));
  const shown = (group === "all" ? found : troubled).toSorted(
    (a, b) => troubleFirst(a.standing, b.standing) || (a.title ?? a.name).localeCompare(b.title ?? b.name),
  );
  const groups = [
    { id: "all" as const, label: `All (${found.length})` },
    { id: "trouble" as const, label: `Need attention (${troubled.length})` },
  ];
  const nothing = (
    <Empty icon={SearchX} title={found.length ? "Nothing needs attention" : `No ${noun} match`}>
      {!found.length && "Search by name, description, health or what it is connected to."}
    </Empty>
  );
  return (
    <>
      <Row gap={3} wrap>
        <SearchField label={`Search ${noun}`} value={search} onChange={setSearch} className={styles.search} />
        <Segmented label="Show" options={groups} value={group} onChange={setGroup} />
      </Row>
      <Card flush>
        <Table
          label={`All ${noun}`}
          className={styles.table}
          rows={shown.slice(0, most)}
          rowKey={({ name }) => name}
          empty={nothing}
          columns={[
            { id: "name", header: "Name", width: "26%", cell: (it) => <Name {...it} /> },
            { id: "health", header: "Health", cell: (it) => <Health {...it.standing} /> },
            ...columns,
          ]}
        />
      </Card>
      {shown.length > most && (
        <Row justify="center">
          <Button onPress={() => setMost(most + AT_FIRST)}>Show more of the {shown.length}</Button>
        </Row>
      )}
    </>
  );
}

function Name({ name, href, title, description }: Entry) {
  const below = [title && name, description].filter(Boolean).join(" · ");
  return (
    <>
      <Link href={href} className={styles.name}>
        {title ?? name}
      </Link>
      {below && <p className={styles.below}>{below}</p>}
    </>
  );
}

function Health(standing: Standing) {
  const { tone, message, since } = standing;
  return (
    <>
      <Row>
        <StandingBadge standing={standing} />
        {since && isTrouble(standing) && <span className={styles.since}>began {formatAgo(since)}</span>}
      </Row>
      {message && tone !== "good" && tone !== "neutral" && (
        <p className={styles.below}>
          <Prose>{message}</Prose>
        </p>
      )}
    </>
  );
}
