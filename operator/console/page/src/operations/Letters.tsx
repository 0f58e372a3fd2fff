import { CircleCheck, RotateCw, Send } from "lucide-react";
import { useState } from "react";

import { Badge, Button, Card, counted, Empty, formatNumber, formatTime, Loading, Note, Prose } from "../ui";
import { ProblemNote, Row, Select, Stack, Switch, Table, type Column } from "../ui";
import { useKnownRights, useLetters, type Choice, type Letter, type Running } from "./api";
import styles from "./Letters.module.css";
import { MissingRole } from "./notes";
import { LETTER_STATES, reasonOf } from "./reasons";
import { Resend } from "./Resend";

const ANY = " any";
const PERIODS = [
  { id: ANY, label: "Any time" },
  { id: "1", label: "Last hour" },
  { id: "24", label: "Last day" },
  { id: "168", label: "Last week" },
];

/** The events that were set aside. */
export function Letters(props: { running: Running; step?: string }) {
  const rights = useKnownRights();
  if (!rights) return <Loading />;
  if (!rights.repair) return <MissingRole to="see and resend dead letters" roles={["troubleshooter", "author"]} />;
  return <Listing {...props} />;
}

function Listing({ running, step }: { running: Running; step?: string }) {
  const [choice, setChoice] = useState<Choice>({ step });
  const [period, setPeriod] = useState(ANY);
  const [opened, open] = useState<{ choice: Choice; letter?: Letter }>();
  const { data, error, isFetching, isPlaceholderData, refetch } = useLetters(running, choice);
  const narrow = (more: Choice) => setChoice({ ...choice, ...more, before: undefined });
  const mayResend = running.kind === "Pipeline";

  const counts = Object.entries(data?.counts ?? {}).flatMap(([step, reasons]) =>
    Object.entries(reasons).map(([reason, count]) => ({ step, reason, count })),
  );
  function filter(key: "step" | "reason", label: string, write: (id: string) => string) {
    const ids = new Set([...counts.map((it) => it[key]), ...(choice[key] === undefined ? [] : [choice[key]])]);
    const sum = (id: string) => counts.reduce((sum, it) => sum + (it[key] === id ? it.count : 0), 0);
    const options = [...ids].map((id) => ({ id, label: `${write(id)} (${formatNumber(sum(id))})` }));
    return (
      <Select
        label={label}
        className={styles.filter}
        options={[{ id: ANY, label: `Any ${key}` }, ...options]}
        value={choice[key] ?? ANY}
        onChange={(id) => narrow({ [key]: id === ANY ? undefined : id })}
      />
    );
  }
  function since(hours: string) {
    setPeriod(hours);
    narrow({ since: hours === ANY ? undefined : new Date(Date.now() - Number(hours) * 3_600_000).toISOString() });
  }

  const [newest, oldest] = [data?.letters[0], data?.letters.at(-1)];
  // Those that came after this list was made have not been seen, and so are not meant.
  const resendAll = () => newest && open({ choice: { ...choice, all: false, before: newest.id + 1 } });
  const action: Column<Letter> = {
    id: "Actions",
    header: "",
    align: "end",
    cell: (letter) => (
      <Row justify="end">
        {letter.state !== "open" && <Badge>{LETTER_STATES[letter.state]}</Badge>}
        <Button
          size="small"
          aria-label={`Open letter ${letter.id}`}
          onPress={() => open({ letter, choice: { ids: [letter.id] } })}
        >
          Open
        </Button>
      </Row>
    ),
  };
  const isNarrowed = choice.step !== undefined || choice.reason !== undefined || choice.since !== undefined;

  return (
    <Stack>
      <Row gap={3} wrap align="end">
        {filter("step", "Step", (id) => id)}
        {filter("reason", "Reason", (id) => reasonOf(id).label)}
        <Select label="Set aside" className={styles.filter} options={PERIODS} value={period} onChange={since} />
        <Switch className={styles.switch} isSelected={!!choice.all} onChange={(all) => narrow({ all })}>
          Also resent ones and earlier runs
        </Switch>
        <Button icon={RotateCw} isPending={isFetching} onPress={() => void refetch()}>
          Refresh
        </Button>
        {mayResend && (
          <Button variant="primary" icon={Send} isDisabled={!newest || isPlaceholderData} onPress={resendAll}>
            Resend these…
          </Button>
        )}
      </Row>
      <ProblemNote problem={error} onRetry={refetch} />
      {data?.isPartial && (
        <Note>There are very many, so only the newest were searched. `penstock dead-letters` reaches them all.</Note>
      )}
      {!data && !error && <Loading label="Fetching the dead letters. The first time takes some seconds…" />}
      {data && (
        <Card
          flush
          title={newest && counted(data.total, choice.before === undefined ? "dead letter" : "older dead letter")}
        >
          <Table
            label="Dead letters"
            className={styles.table}
            rows={data.letters}
            rowKey={({ id }) => id}
            columns={[...COLUMNS, action]}
            empty={
              <Empty icon={CircleCheck} title={isNarrowed ? "No dead letters match" : "No open dead letters"}>
                An event that cannot be processed is set aside and kept here, so that none is lost.
              </Empty>
            }
          />
        </Card>
      )}
      <Row justify="center">
        {choice.before !== undefined && <Button onPress={() => narrow({})}>Back to the newest</Button>}
        {data && oldest && data.total > data.letters.length && (
          <Button onPress={() => setChoice({ ...choice, before: oldest.id })}>Show older ones</Button>
        )}
      </Row>
      {opened && (
        <Resend running={running} {...opened} onResent={() => void refetch()} onClose={() => open(undefined)} />
      )}
    </Stack>
  );
}

const COLUMNS: Column<Letter>[] = [
  { id: "time", header: "Set aside", width: 110, cell: ({ time }) => formatTime(time) },
  { id: "step", header: "Step", width: "12%", cell: ({ step }) => step },
  {
    id: "why",
    header: "Why",
    cell: ({ reason, message }) => (
      <>
        <strong>{reasonOf(reason).label}</strong>
        <p className={styles.short}>
          <Prose>{message}</Prose>
        </p>
      </>
    ),
  },
  {
    id: "event",
    header: "Event",
    width: "36%",
    cell: ({ original }) => <code className={styles.short}>{original.slice(0, 500)}</code>,
  },
];
