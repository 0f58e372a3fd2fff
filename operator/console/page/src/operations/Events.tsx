import { Download, Pause, Play } from "lucide-react";
import { useState } from "react";

import { useApi, useLive, type Json } from "../api";
import type { Field } from "../forms/description";
import { Badge, Button, Card, counted, download, EventsTable, IconButton } from "../ui";
import { routeOf, useSymbols, type Passed, type Running } from "./api";
import styles from "./Events.module.css";
import { Refusal } from "./notes";
import { columnsOf, flattened, KEPT, NOTHING, withPassed } from "./seen";

interface Props {
  title: string;
  running: Running;
  step: string;
  port?: string;
  fields: Field[];
}

const TROUBLES = {
  noPod: () => "Nothing runs this step just now. Events show as soon as it starts.",
  refused: (why?: string) =>
    `Its events cannot be shown (${why}). Some elements never show theirs; the next step has them too.`,
  interrupted: (why?: string) => `The connection was lost (${why}). Trying again…`,
  yes: () => undefined,
};

/** The newest events of a step. While paused, it listens to nothing. */
export function Events({ title, running, step, port, fields }: Props) {
  const [isPaused, setPaused] = useState(false);
  const [seen, setSeen] = useState(NOTHING);
  const url = useApi()(routeOf(running, "events"), { step, port });
  const live = useLive<Passed>(isPaused ? undefined : url, (passed) => setSeen((seen) => withPassed(seen, passed)));

  const rows = seen.events.map((it) => flattened(it, fields));
  const columns = columnsOf(rows, fields);
  const symbols = useSymbols([...new Set(columns.flatMap(({ unit }) => unit ?? []))]);
  const isLive = !isPaused && live.state === "open" && seen.listening === "yes";
  const trouble = isPaused
    ? undefined
    : (live.problem?.message ?? (seen.listening && TROUBLES[seen.listening](seen.why)));
  const save = () => download(`${running.name}-${step}.jsonl`, lines(seen.events.map(({ event }) => event).reverse()));

  if (live.state === "failed") return <Refusal problem={live.problem} />;
  const actions = (
    <>
      <Badge tone={isLive ? "good" : "neutral"}>{isPaused ? "Paused" : isLive ? "Live" : "Connecting"}</Badge>
      <Button size="small" icon={isPaused ? Play : Pause} onPress={() => setPaused(!isPaused)}>
        {isPaused ? "Resume" : "Pause"}
      </Button>
      <IconButton size="small" icon={Download} label="Download these events" isDisabled={!rows.length} onPress={save} />
    </>
  );
  return (
    <Card title={title} actions={actions} flush>
      {trouble && <p className={styles.remark}>{trouble}</p>}
      <EventsTable
        label={title}
        className={styles.table}
        events={rows}
        fields={columns.map(({ name, unit }) => ({ name, unit: unit && symbols.get(unit) }))}
        empty={isPaused ? "Paused." : "Waiting for the next event…"}
      />
      {rows.length > 0 && (
        <p className={styles.remark}>
          Newest first, at most {KEPT}.
          {running.kind === "Pipeline" && " Fields that the pipeline does not use may be left out."}
          {seen.skipped > 0 && ` ${counted(seen.skipped, "event")} came too fast to be shown; none was lost by that.`}
        </p>
      )}
    </Card>
  );
}

const lines = (events: Json[]) => events.map((event) => `${JSON.stringify(event)}\n`).join("");
