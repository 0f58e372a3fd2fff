import { Plus } from "lucide-react";
import { Button, Card, formatNumber, Loaded, ProblemNote } from "../ui";
import { usePages, useProposals, type Details, type Name, type Search } from "./api";
import styles from "./Knowledge.module.css";
import { TermLink } from "./TermLink";
import type { Seed } from "./TermView";

interface Props {
  term: Details;
  create?: (seed: Seed) => void;
}

const adder = (words: string, seed: Seed, create: Props["create"]) =>
  create && (
    <Button size="small" variant="quiet" icon={Plus} onPress={() => create(seed)}>
      {words}
    </Button>
  );

export function ClassProperties({ term, create }: Props) {
  const seed: Seed = { kind: "property", link: { property: "rdfs:domain", to: term.id } };
  return (
    <Card title="Properties of its instances" actions={adder("Add a property", seed, create)}>
      <Loaded query={useProposals(term.id)}>{(all) => <Names terms={all.map((it) => it.property)} />}</Loaded>
    </Card>
  );
}

/** What lies below a class or a property, and a class's instances. */
export function Relatives({ term: { id, kind }, create }: Props) {
  const isClass = kind === "class";
  const below: Seed = { kind, link: { property: isClass ? "rdfs:subClassOf" : "rdfs:subPropertyOf", to: id } };
  const instance: Seed = { kind: "instance", link: { property: "rdf:type", to: id } };
  return (
    <>
      {isClass && (
        <Card title="Instances" actions={adder("Add an instance", instance, create)}>
          <Paged search={{ kind: "instance", class: id }} />
        </Card>
      )}
      <Card
        title={isClass ? "Kinds of it" : "Special cases of it"}
        actions={adder(isClass ? "Add a kind" : "Add a special case", below, create)}
      >
        <Paged search={{ kind, below: id }} />
      </Card>
    </>
  );
}

function Paged({ search }: { search: Search }) {
  const { query, terms, total } = usePages(search);
  if (query.error) return <ProblemNote problem={query.error} onRetry={query.refetch} />;
  return (
    <>
      {query.data && <Names terms={terms} />}
      {query.hasNextPage && (
        <Button size="small" variant="quiet" isPending={query.isFetching} onPress={() => void query.fetchNextPage()}>
          Show more ({formatNumber(total - terms.length)} left)
        </Button>
      )}
    </>
  );
}

function Names({ terms }: { terms: Name[] }) {
  if (!terms.length) return <p className="muted">None.</p>;
  return (
    <ul className={styles.names}>
      {terms.map((term) => (
        <li key={term.id}>
          <TermLink term={term} />
        </li>
      ))}
    </ul>
  );
}
