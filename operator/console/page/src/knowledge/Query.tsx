import { useMutation } from "@tanstack/react-query";
import { ChevronLeft, ChevronRight, Download, Play, Square } from "lucide-react";
import { useMemo, useRef, useState, useEffect } from "react";
import { post, useApi, usePath } from "../api";
import {
  Button,
  Card,
  counted,
  download,
  IconButton,
  Link,
  Loading,
  Menu,
  Note,
  ProblemNote,
  Row,
  Stack,
  Table,
} from "../ui";
import { CodeEditor } from "../ui/CodeEditor";
import type { Prefix } from "./api";
import { toCsv } from "./csv";
import { EXAMPLES } from "./examples";
import styles from "./Knowledge.module.css";
import { termSearch } from "./TermLink";

type Cell = string | { term: string };
type Rows = { form: "rows"; variables: string[]; rows: Cell[][] };
type Answer =
  | Rows
  | { form: "boolean"; holds: boolean }
  | { form: "turtle"; text: string }
  | { form: "refusal"; message: string; help?: string | null; line?: number | null; column?: number | null };

const PAGE = 100;

interface Props {
  prefixes: Prefix[];
  query: string;
  onChange: (query: string) => void;
}

export function Query({ prefixes, query, onChange }: Props) {
  const api = useApi();
  const running = useRef<AbortController>(null);
  const asking = useMutation({
    mutationFn(query: string) {
      running.current?.abort();
      running.current = new AbortController();
      return post<Answer>(api("knowledge/sparql"), { query }, running.current.signal);
    },
  });
  useEffect(() => () => running.current?.abort(), []);
  const answer = asking.data;
  const isCurrent = asking.variables === query;
  const marks = useMemo(() => (answer?.form === "refusal" && isCurrent ? [answer] : []), [answer, isCurrent]);
  const run = () => asking.mutate(query);
  const stop = () => {
    running.current?.abort();
    asking.reset();
  };

  const actions = (
    <>
      <Menu
        label="Examples"
        showLabel
        items={EXAMPLES.map((it) => ({ id: it.label, label: it.label, onAction: () => onChange(it.query) }))}
      />
      <Button
        variant={asking.isPending ? "secondary" : "primary"}
        icon={asking.isPending ? Square : Play}
        onPress={asking.isPending ? stop : run}
      >
        {asking.isPending ? "Stop" : "Run"}
      </Button>
    </>
  );
  return (
    <Stack>
      <Card
        title="Ask in SPARQL"
        description="About the knowledge, and all streams, elements and pipelines. A query changes nothing. Ctrl+Enter runs it."
        actions={actions}
      >
        <Stack gap={2}>
          <CodeEditor
            label="Query"
            language="sparql"
            height={200}
            value={query}
            onChange={onChange}
            onSubmit={run}
            diagnostics={marks}
          />
          <p className={styles.fixed}>
            These prefixes need no declaration:{" "}
            <span className="mono">{prefixes.map((it) => `${it.prefix}:`).join(" ")}</span>
          </p>
        </Stack>
      </Card>
      {asking.isPending && <Loading label="Running…" />}
      <ProblemNote problem={asking.error} />
      {answer?.form === "refusal" && (
        <Note tone="bad" role="alert" title={answer.message}>
          {answer.help}
        </Note>
      )}
      {answer?.form === "boolean" && <Note role="status" title={answer.holds ? "Yes." : "No."} />}
      {answer?.form === "turtle" && (
        <Card title="Answer" actions={saver("answer.ttl", () => answer.text, "text/turtle")}>
          <CodeEditor label="Answer" language="turtle" height={360} value={answer.text} />
        </Card>
      )}
      {answer?.form === "rows" && <Results {...answer} />}
    </Stack>
  );
}

const saver = (name: string, text: () => string, type: string) => (
  <Button size="small" icon={Download} onPress={() => download(name, text(), type)}>
    Download
  </Button>
);

function Results({ variables, rows }: Rows) {
  const path = usePath();
  const [start, setStart] = useState(0);
  const end = Math.min(start + PAGE, rows.length);
  const textOf = (cell: Cell = "") => (typeof cell === "string" ? cell : cell.term);
  const shown = (cell?: Cell) =>
    typeof cell === "object" ? (
      <Link href={path(`knowledge?${termSearch({ id: cell.term })}`)}>{cell.term}</Link>
    ) : (
      cell
    );
  const actions = (
    <Row>
      {rows.length > PAGE && (
        <>
          <IconButton
            icon={ChevronLeft}
            label="Earlier rows"
            isDisabled={start === 0}
            onPress={() => setStart(start - PAGE)}
          />
          <span className="muted">
            {start + 1} to {end}
          </span>
          <IconButton
            icon={ChevronRight}
            label="Later rows"
            isDisabled={end === rows.length}
            onPress={() => setStart(end)}
          />
        </>
      )}
      {saver("answer.csv", () => toCsv([variables, ...rows.map((row) => row.map(textOf))]), "text/csv")}
    </Row>
  );
  return (
    <Card title={<span role="status">{counted(rows.length, "row")}</span>} actions={rows.length > 0 && actions} flush>
      <Table
        label="Answer"
        dense
        rows={rows.slice(start, end)}
        rowKey={(_, index) => index}
        empty="Nothing matches. Nothing is inferred: to follow a hierarchy, use a path such as rdfs:subClassOf*."
        columns={variables.map((id, place) => ({ id, header: id, cell: (row: Cell[]) => shown(row[place]) }))}
      />
    </Card>
  );
}
