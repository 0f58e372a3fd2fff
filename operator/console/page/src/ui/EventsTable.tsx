import type { ReactNode } from "react";
import { formatTime } from "./format";
import { Table, type Column } from "./Table";
import styles from "./Table.module.css";

type Event = Readonly<Record<string, unknown>>;

interface Props {
  label: string;
  events: readonly Event[];
  /** The columns, in order; without them, the events' own keys. */
  fields?: readonly { name: string; unit?: string | null }[];
  empty?: ReactNode;
  className?: string;
}

const MOST_COLUMNS = 100;
const LONGEST_TEXT = 500;
const TIMESTAMP = /^\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)$/;

function Value({ value }: { value: unknown }) {
  if (value == null) return <span className="muted">–</span>;
  const text = (typeof value === "object" ? JSON.stringify(value) : String(value)).slice(0, LONGEST_TEXT);
  // Eight digits place a vehicle, and hide the noise of floating point. Whole numbers may be identifiers.
  const rounded = typeof value === "number" && !Number.isInteger(value) ? Number(value.toPrecision(8)) : text;
  return <span title={text}>{TIMESTAMP.test(text) ? formatTime(text) : rounded}</span>;
}

export function EventsTable({ events, fields, empty = "No events yet.", ...props }: Props) {
  const shown: NonNullable<Props["fields"]> = fields?.length
    ? fields
    : [...new Set(events.flatMap(Object.keys))].map((name) => ({ name }));
  const columns = shown.slice(0, MOST_COLUMNS).map(({ name, unit }): Column<Event> => ({
    id: name,
    header: (
      <>
        {name} {unit && <span className={styles.unit}>({unit})</span>}
      </>
    ),
    align: events.some((event) => typeof event[name] === "number") ? "end" : undefined,
    cell: (event) => <Value value={Object.hasOwn(event, name) ? event[name] : null} />,
  }));
  return <Table {...props} dense rows={events} rowKey={(_, index) => index} columns={columns} empty={empty} />;
}
