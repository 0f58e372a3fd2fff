import { ChevronRight } from "lucide-react";
import { useState } from "react";
import * as aria from "react-aria-components";
import { formatNumber, Loading, ProblemNote } from "../ui";
import { usePages, type Search, type Summary } from "./api";
import styles from "./TermTree.module.css";
import { KINDS, sourceWords } from "./words";

/** So many at the top of one's own hierarchy start open. */
const OPEN = 20;

interface Props {
  /** With `below`, a hierarchy; else a list. */
  search: Search;
  current?: string;
  onOpen: (term: Summary) => void;
}

interface LevelProps extends Props {
  /** A term may stand in several places, so a row's key is the way to it. */
  way: string;
  expanded: Set<aria.Key>;
}

export function TermTree(props: Props) {
  const { kind, from, below, q } = props.search;
  const { query, terms, total } = usePages(props.search);
  const [toggled, setToggled] = useState<Set<aria.Key>>();
  const expanded = toggled ?? new Set(from === "ours" ? terms.slice(0, OPEN).map(({ id }) => ` ${id}`) : []);
  if (query.error) return <ProblemNote problem={query.error} onRetry={query.refetch} />;
  if (!query.data) return <Loading />;
  if (!total) {
    return (
      <p className={styles.none} role="status">
        {q ? `No ${kind} matches.` : `There are no ${KINDS[kind].plural} here.`}
      </p>
    );
  }
  return (
    <aria.Tree
      aria-label={KINDS[kind].title}
      className={styles.tree}
      data-flat={below === undefined || undefined}
      expandedKeys={expanded}
      onExpandedChange={setToggled}
    >
      <Level {...props} way="" expanded={expanded} />
    </aria.Tree>
  );
}

function Level(props: LevelProps) {
  const { search, current, onOpen, way, expanded } = props;
  const { query, terms, total } = usePages(search);
  const isTree = search.below !== undefined;
  const more = `Show more (${formatNumber(total - terms.length)} left)`;
  return (
    <>
      {terms.map((term) => {
        const key = `${way} ${term.id}`;
        const hasChildren = isTree && term.below > 0;
        return (
          <aria.TreeItem
            key={key}
            id={key}
            textValue={term.label}
            hasChildItems={hasChildren}
            className={styles.row}
            data-current={term.id === current || undefined}
            onAction={() => onOpen(term)}
          >
            <aria.TreeItemContent>
              {hasChildren ? (
                <aria.Button slot="chevron" className={styles.chevron}>
                  <ChevronRight size={14} />
                </aria.Button>
              ) : (
                <span className={styles.chevron} />
              )}
              <span className={styles.label}>{term.label}</span>
              <span className={styles.aside}>{aside(term, search)}</span>
            </aria.TreeItemContent>
            {hasChildren && expanded.has(key) && <Level {...props} search={{ ...search, below: term.id }} way={key} />}
          </aria.TreeItem>
        );
      })}
      {query.hasNextPage && (
        <aria.TreeItem
          id={`${way} +`}
          textValue={more}
          className={styles.row}
          onAction={() => void query.fetchNextPage({ cancelRefetch: false })}
        >
          <aria.TreeItemContent>
            <span className={styles.chevron} />
            <span className={styles.more}>{more}</span>
          </aria.TreeItemContent>
        </aria.TreeItem>
      )}
    </>
  );
}

function aside({ kind, above, source }: Summary, { from, below }: Search) {
  const isForeign = source.origin === "imported" || source.origin === "builtIn";
  if (kind !== "instance" && isForeign && (!from || from === "ours")) return sourceWords(source);
  return below === undefined && above[0];
}
