// The sample, as a pipeline would get it under the draft.

import { getIn, textOf } from "../../manifest";
import { Card, counted, EventsTable, formatNumber, Note, ProblemNote, Prose, Table } from "../../ui";
import { useForm } from "../form/draft";
import { FIELDS } from "./fields";
import styles from "./stream.module.css";
import type { Sampling } from "./useSampling";

export function SampleVerdict({ sampling: { decoded } }: { sampling: Sampling }) {
  if (!decoded.data) return <ProblemNote problem={decoded.error} />;
  const { read, refused, refusals, outOfRange } = decoded.data;
  const [first] = refusals;
  return (
    <>
      {first ? (
        <Note
          tone={read > 0 ? "warning" : "bad"}
          title={`${formatNumber(refused)} of the sample's ${counted(read + refused, "event")} would be refused.`}
        >
          {`${first.line === null ? "" : `Line ${first.line}: `}${first.message}`}
        </Note>
      ) : (
        read > 0 && <Note tone="good" title={`It reads the sample's ${counted(read, "event")}.`} />
      )}
      {outOfRange > 0 && <Note tone="warning" title={`Out of range: ${counted(outOfRange, "event")}.`} />}
    </>
  );
}

export function DecodedCard({ sampling: { decoded } }: { sampling: Sampling }) {
  const fields = useForm()
    .listAt(FIELDS)
    .map((field) => ({ name: textOf(getIn(field, ["name"])) ?? "", unit: textOf(getIn(field, ["unit"])) }));
  if (!decoded.data) return null;
  const { events, refusals } = decoded.data;
  return (
    <>
      <Card title="The sample, as pipelines get it" flush>
        <EventsTable
          label="Events that were read"
          className={styles.events}
          events={events}
          fields={fields}
          empty="No event could be read."
        />
      </Card>
      {refusals.length > 0 && (
        <Card title="Refused events" description="A pipeline would set these aside as dead letters." flush>
          <Table
            label="Refused events"
            className={styles.events}
            rows={refusals}
            rowKey={(_, index) => index}
            columns={[
              { id: "line", header: "Line", width: 80, cell: ({ line }) => line },
              { id: "why", header: "Why", cell: ({ message }) => <Prose>{message}</Prose> },
            ]}
          />
        </Card>
      )}
    </>
  );
}
