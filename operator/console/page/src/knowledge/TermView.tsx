import { Pencil, Plus, Trash2 } from "lucide-react";
import { Fragment, useState } from "react";
import { usePath } from "../api";
import { Dependents } from "../operations/Dependents";
import { Badge, Button, Card, counted, IconButton, Link, Loaded, Row, Stack, Switch, Table } from "../ui";
import { useDetails, type Details, type Fact, type TermKind } from "./api";
import styles from "./Knowledge.module.css";
import { ClassProperties, Relatives } from "./Relatives";
import { TYPE } from "./slots";
import { TermLink } from "./TermLink";
import { sourceWords } from "./words";

/** A term to be made, with a link that it starts with. */
export interface Seed {
  kind: TermKind;
  link?: { property: string; to: string };
}

export interface Actions {
  create: (seed: Seed) => void;
  edit: (term: Details) => void;
  remove: (term: Details) => void;
}

export function TermView({ id, actions }: { id: string; actions?: Actions }) {
  return (
    <Loaded query={useDetails(id)}>
      {(term) => (
        <Stack>
          <Heading term={term} actions={actions} />
          <Facts term={term} />
          {term.kind === "class" && <ClassProperties term={term} create={actions?.create} />}
          {term.kind !== "instance" && <Relatives term={term} create={actions?.create} />}
          <Users term={term} />
        </Stack>
      )}
    </Loaded>
  );
}

function Heading({ term, actions }: { term: Details; actions?: Actions }) {
  const { origin } = term.source;
  const isForeign = origin === "imported" || origin === "builtIn";
  const from = { own: "In ", imported: "Imported from ", builtIn: "", mentioned: "" }[origin];
  return (
    <header className={styles.heading}>
      <Stack gap={1}>
        {term.path.length > 0 && (
          <nav aria-label="Above it" className={styles.path}>
            {term.path.map((above) => (
              <Fragment key={above.id}>
                <TermLink term={above} /> <span aria-hidden>›</span>{" "}
              </Fragment>
            ))}
          </nav>
        )}
        <Row wrap>
          <h2>{term.label}</h2>
          <Badge tone={isForeign ? "info" : "neutral"}>{from + sourceWords(term.source)}</Badge>
        </Row>
        <p className="mono muted">{term.id}</p>
        {term.comment && <p className={styles.comment}>{term.comment}</p>}
      </Stack>
      {actions && (
        <Row>
          <Button icon={isForeign ? Plus : Pencil} onPress={() => actions.edit(term)}>
            {isForeign ? "Extend" : "Edit"}
          </Button>
          {term.facts.some((fact) => fact.source.origin === "own") && (
            <IconButton
              icon={Trash2}
              label={isForeign ? "Remove our additions" : "Remove"}
              onPress={() => actions.remove(term)}
            />
          )}
        </Row>
      )}
    </header>
  );
}

function Facts({ term }: { term: Details }) {
  const [showsAll, setShowsAll] = useState(false);
  const isInHeading = ({ value }: Fact) =>
    value.form !== "link" && [term.label, term.comment].includes(value.text.trim());
  const isFormal = ({ property, value, source }: Fact) =>
    (property.id === TYPE && term.kind !== "instance") || (value.form === "structure" && source.origin !== "own");
  const plain = term.facts.filter((fact) => !isInHeading(fact) && !isFormal(fact));
  const facts = showsAll ? term.facts : plain;
  const toggle = term.facts.some(isFormal) && (
    <Switch isSelected={showsAll} onChange={setShowsAll}>
      Formal details
    </Switch>
  );
  const value = ({ value, shown, target }: Fact) => (
    <span className={value.form === "structure" ? styles.structure : styles.value}>
      <TermLink term={{ id: value.text, label: shown, kind: target }} />
      {value.language && <span className="muted"> ({value.language})</span>}
    </span>
  );
  const cut = term.factCount > term.facts.length;
  return (
    <Card
      title="Facts"
      actions={toggle}
      description={cut && `The first ${term.facts.length} of ${term.factCount}`}
      flush
    >
      <Table
        label="Facts"
        rows={facts}
        rowKey={(_, index) => index}
        empty={term.isDescribed ? "Nothing more is said about it." : "It is used, but nothing is said about it yet."}
        columns={[
          { id: "property", header: "Property", width: "30%", cell: (fact) => <TermLink term={fact.property} /> },
          { id: "value", header: "Value", cell: value },
          {
            id: "source",
            header: "Stated in",
            width: "20%",
            cell: (fact) => <span className="muted">{sourceWords(fact.source)}</span>,
          },
        ]}
      />
    </Card>
  );
}

function Users({ term }: { term: Details }) {
  const path = usePath();
  const { mentions, references, referenceCount } = term;
  return (
    <Card title="Used by">
      <div className={styles.users}>
        <h3>Pipelines</h3>
        <div>
          <Dependents term={term.id} />
        </div>
        {mentions.length > 0 && (
          <>
            <h3>Streams and elements</h3>
            <ul className={styles.plain}>
              {mentions.map(({ kind, name, part }, index) => (
                <li key={index}>
                  <Link
                    href={path(
                      `${kind === "EventStream" ? "streams" : "describe/element"}/${encodeURIComponent(name)}`,
                    )}
                  >
                    {name}
                  </Link>
                  {part && <span className="muted">, for {part}</span>}
                </li>
              ))}
            </ul>
          </>
        )}
        {references.length > 0 && (
          <>
            <h3>Facts of others</h3>
            <ul className={styles.plain}>
              {references.map(({ subject, property, shown }, index) => (
                <li key={index}>
                  <TermLink term={subject} />
                  <span className="muted">{property.id === term.id ? `: ${shown}` : `, as “${property.label}”`}</span>
                </li>
              ))}
              {referenceCount > references.length && (
                <li className="muted">and {counted(referenceCount - references.length, "other")}</li>
              )}
            </ul>
          </>
        )}
      </div>
    </Card>
  );
}
