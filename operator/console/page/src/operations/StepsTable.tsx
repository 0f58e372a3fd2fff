import type { Status } from "../api";
import { Pictogram, type DrawnStep } from "../graph";
import { Badge, Card, formatNumber, Link, Row, Table, type Column } from "../ui";
import type { Figures } from "./api";
import { formatRate, totalOut, type FiguresByStep } from "./figures";
import { StreamLink } from "./links";
import styles from "./Step.module.css";

const count = (value: number | null) => (value === null ? undefined : formatNumber(value));

/** Each figure's name, what it means, and how it is written. */
export const FIGURES: [string, string, (it: Figures) => string | undefined][] = [
  ["In", "Events that reach it", (it) => formatRate(it.rateIn)],
  ["Out", "Events that leave it", (it) => formatRate(totalOut(it))],
  ["Waiting", "Lag: not read yet", (it) => count(it.lag)],
  ["Set aside", "Since its pods started", (it) => count(it.deadLetters)],
];

interface Props {
  steps: DrawnStep[];
  /** Absent while nothing runs. */
  figures?: FiguresByStep;
  onSelect: (step: string) => void;
}

export function StepsTable({ steps, figures, onSelect }: Props) {
  const named = (step: DrawnStep) => (
    <Row gap={3}>
      <Pictogram kind={step.kind} />
      <div className={styles.named}>
        <Link onPress={() => onSelect(step.name)}>{step.label}</Link>
        <p>{step.title}</p>
      </div>
    </Row>
  );
  const measured = FIGURES.map(([header, , write]): Column<DrawnStep> => {
    const cell = (it?: Figures) => (it && write(it)) ?? <span className="muted">–</span>;
    return { id: header, header, align: "end", cell: ({ name }) => cell(figures?.get(name)) };
  });
  return (
    <Table
      label="Steps"
      className={styles.table}
      rows={steps.filter(({ exported }) => exported === undefined)}
      rowKey={({ name }) => name}
      empty="It has no steps yet."
      columns={[
        { id: "step", header: "Step", cell: named },
        ...(figures ? measured : [{ id: "does", header: "Settings", cell: (it: DrawnStep) => it.summary }]),
      ]}
    />
  );
}

export function Standbys({ standbys = [] }: { standbys?: Status["standbys"] }) {
  return standbys.map(({ step, streams, inUse = [] }) => (
    <Card key={step} title={`Standbys of ${step}`} description="When a stream fails, the next takes over.">
      <ol className={styles.standbys}>
        {streams.map((stream, at) => (
          <li key={stream}>
            <StreamLink name={stream} />{" "}
            {inUse.includes(stream) && <Badge tone={at ? "warning" : "good"}>In use</Badge>}
          </li>
        ))}
      </ol>
    </Card>
  ));
}
