import { BookOpen, Plus, Upload } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";
import { useRights } from "../api";
import { Button, Empty, Loaded, Menu, Note, Page, PageHeader, Stack, Tabs } from "../ui";
import { useDetails, useOverview, type Details, type Name, type Overview, type TermKind } from "./api";
import { Browser } from "./Browser";
import { EXAMPLES } from "./examples";
import { Graphs } from "./Graphs";
import { ImportVocabulary } from "./ImportVocabulary";
import { NewGraph } from "./NewGraph";
import { Prefixes } from "./Prefixes";
import { Query } from "./Query";
import { RemoveTerm } from "./RemoveTerm";
import { TermForm } from "./TermForm";
import { termSearch } from "./TermLink";
import type { Actions, Seed } from "./TermView";
import { KINDS } from "./words";

type Task = { to: "write"; seed: Seed; term?: Details } | { to: "remove"; term: Details } | { to: "import" | "start" };

const TERM_KINDS = Object.keys(KINDS) as TermKind[];
const TABS = [...TERM_KINDS, "sources", "query"];

export default function KnowledgePage() {
  const overview = useOverview();
  const mayWrite = useRights().write.KnowledgeGraph;
  const [task, setTask] = useState<Task>();
  const create = (kind: TermKind) => ({
    id: kind,
    label: `New ${kind}`,
    icon: KINDS[kind].icon,
    onAction: () => setTask({ to: "write", seed: { kind } }),
  });
  const buttons = mayWrite && overview.data && (
    <>
      <Button icon={Upload} onPress={() => setTask({ to: "import" })}>
        Import a vocabulary
      </Button>
      <Menu label="New" showLabel icon={Plus} variant="primary" items={TERM_KINDS.map(create)} />
    </>
  );
  return (
    <Page>
      <PageHeader
        title="Knowledge"
        description="What your things are, what their data means, and the facts that pipelines use."
        actions={buttons}
      />
      <Loaded query={overview}>
        {(overview) => <Sections overview={overview} task={task} setTask={mayWrite ? setTask : undefined} />}
      </Loaded>
    </Page>
  );
}

interface Props {
  overview: Overview;
  task?: Task;
  /** None for a user who may only look. */
  setTask?: (task?: Task) => void;
}

function Sections({ overview, task, setTask }: Props) {
  const [params, setParams] = useSearchParams();
  const [query, setQuery] = useState<string>(EXAMPLES[0].query);
  const term = params.get("term") ?? undefined;
  const kindOfTerm = useDetails(term).data?.kind;
  const tab = TABS.find((it) => it === params.get("tab")) ?? kindOfTerm ?? "instance";
  const open = (term: Omit<Name, "label">) => setParams(termSearch(term));
  const close = () => setTask?.();
  const start = setTask && (() => setTask({ to: "start" }));
  const actions: Actions | undefined = setTask && {
    create: (seed) => setTask({ to: "write", seed }),
    edit: (term) => setTask({ to: "write", seed: { kind: term.kind }, term }),
    remove: (term) => setTask({ to: "remove", term }),
  };

  const isEmpty = !overview.graphs.length && !overview.ours.instance;
  const browser = (kind: TermKind) =>
    kind === "instance" && isEmpty && !term ? (
      <Welcome onStart={start} />
    ) : (
      <Browser kind={kind} overview={overview} term={term} onOpen={open} actions={actions} />
    );
  const sources = (
    <Stack>
      <Graphs overview={overview} onNew={start} />
      <Prefixes overview={overview} mayWrite={Boolean(setTask)} />
    </Stack>
  );
  const broken = overview.graphs.filter((graph) => graph.facts === null);
  // A new term needs a prefix, and any fact a graph. The form follows once they are there.
  const lacksHome =
    task?.to === "write" && (task.term ? broken.length === overview.graphs.length : overview.prefix === null);

  return (
    <>
      {tab !== "sources" &&
        broken.map(({ name, diagnostics }) => (
          <Note
            key={name}
            tone="bad"
            title={`The graph \`${name}\` cannot be read, so its facts are missing here.`}
            action={
              <Button size="small" onPress={() => setParams({ tab: "sources" })}>
                Show the graphs
              </Button>
            }
          >
            {diagnostics[0]?.message}
          </Note>
        ))}
      <Tabs
        label="Knowledge"
        value={tab}
        onChange={(next) => next !== tab && setParams({ tab: next })}
        tabs={[
          ...TERM_KINDS.map((kind) => ({ id: kind, label: KINDS[kind].title, content: browser(kind) })),
          { id: "sources", label: "Graphs and prefixes", content: sources },
          {
            id: "query",
            label: "Query",
            content: <Query prefixes={overview.prefixes} query={query} onChange={setQuery} />,
          },
        ]}
      />
      {(task?.to === "start" || lacksHome) && (
        <NewGraph overview={overview} onClose={close} onSaved={() => lacksHome || close()} />
      )}
      {task?.to === "write" && !lacksHome && (
        <TermForm
          {...task}
          overview={overview}
          onClose={close}
          onSaved={(term) => {
            close();
            open(term);
          }}
        />
      )}
      {task?.to === "remove" && (
        <RemoveTerm
          term={task.term}
          onClose={close}
          onRemoved={() => {
            close();
            setParams({ tab });
          }}
        />
      )}
      {task?.to === "import" && <ImportVocabulary overview={overview} onClose={close} />}
    </>
  );
}

function Welcome({ onStart }: { onStart?: () => void }) {
  const action = onStart && (
    <Button variant="primary" onPress={onStart}>
      Start your knowledge
    </Button>
  );
  return (
    <Empty icon={BookOpen} title="Nothing is known here yet" action={action}>
      Say once how hot pump 1 may run, and every pipeline that needs the limit follows when it changes.
    </Empty>
  );
}
