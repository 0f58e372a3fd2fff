import type { ReactNode } from "react";

import { usePath } from "../api";
import { Badge, formatNumber, Link, Prose, Row, Table } from "../ui";
import type { DescribedField, Description, Named } from "./api";
import { PipelineLink } from "./links";
import { sourceOf } from "./spec";
import styles from "./StreamPage.module.css";

const TYPES = {
  boolean: "Yes or no",
  integer: "Whole number",
  float: "Number",
  string: "Text",
  timestamp: "Time",
  object: "Group of fields",
  list: "List",
};

const NONE = <span className="muted">–</span>;

/** One without a label may be unknown to the knowledge too. */
function Term({ term, label }: Named) {
  const href = usePath()(`knowledge?${new URLSearchParams({ term })}`);
  return label === term ? term : <Link href={href}>{label}</Link>;
}

function valuesOf({ range, oneOf, symbol }: DescribedField): string | undefined {
  const [min, max] = [range?.min, range?.max].map((bound) => (bound === undefined ? "" : formatNumber(bound)));
  const bounds = min && max ? `${min} to ${max}` : min ? `at least ${min}` : max && `at most ${max}`;
  return oneOf?.map(String).join(", ") ?? (bounds ? `${bounds} ${symbol ?? ""}` : undefined);
}

export function FieldsTable({ fields, spec }: Description) {
  const name = ({ name, description, optional }: DescribedField) => (
    <>
      <Row wrap>
        <strong>{name}</strong>
        {spec.key?.includes(name) && <Badge tone="accent">Key</Badge>}
        {optional && <Badge>Optional</Badge>}
      </Row>
      {description && <p className={styles.small}>{description}</p>}
    </>
  );
  const quality = ({ quality = {}, symbol }: DescribedField) =>
    Object.entries(quality).map(([kind, amount]) => (
      <p key={kind}>
        <span className="muted">{kind}</span> {amount} {Number.isFinite(Number(amount)) && symbol}
      </p>
    ));
  return (
    <Table
      label="Fields"
      rows={fields}
      rowKey={(_, at) => at}
      empty="It has no fields."
      columns={[
        { id: "name", header: "Field", cell: name },
        { id: "type", header: "Holds", cell: ({ type }) => TYPES[type] },
        { id: "meaning", header: "Meaning", cell: ({ meaning }) => (meaning ? <Term {...meaning} /> : NONE) },
        {
          id: "unit",
          header: "Unit",
          cell: (it) => (it.symbol ? `${it.symbol}${it.difference ? " (difference)" : ""}` : NONE),
        },
        { id: "values", header: "Values", cell: (it) => valuesOf(it) ?? NONE },
        { id: "quality", header: "Quality", cell: (it) => (it.quality ? quality(it) : NONE) },
      ]}
    />
  );
}

export function Facts({ spec, observes, eventType, silentAfter }: Description) {
  const { frequency, latency } = spec.quality ?? {};
  const source = spec.export ? (
    <>
      Pipeline <PipelineLink name={spec.export.pipeline} />
    </>
  ) : (
    <Prose>{sourceOf({ spec }) ?? "–"}</Prose>
  );
  const each = spec.key?.length ? ` for each ${spec.key.join(" and ")}` : "";
  const facts: [string, ReactNode][] = [
    ["Comes from", source],
    ["Broker", spec.grounding?.broker],
    ["Format", !spec.export && spec.grounding && (spec.grounding.format ?? "json").toUpperCase()],
    ["Measures", observes && <Term {...observes} />],
    ["Kind of event", eventType && <Term {...eventType} />],
    ["Rate", frequency ? `${spec.export?.filtered ? "At most " : ""}${frequency}${each}` : "Not declared"],
    ["Silent after", silentAfter ?? "Never, since it promises no rate"],
    ["Arrives within", latency],
    ["Late after", spec.time?.maxDelay],
    ["Out of range", spec.outOfRange === "reject" && "Such events are set aside"],
    ["Shared with", spec.readers?.length && `${spec.readers.join(", ")}, whose pipelines are not listed here`],
  ];
  return (
    <dl className={styles.facts}>
      {facts
        .filter(([, value]) => value)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
