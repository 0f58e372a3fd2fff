import { useMutation } from "@tanstack/react-query";
import { Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { Button, Card, Dialog, IconButton, ProblemNote, Select, Stack, Table, TextField } from "../ui";
import type { Overview, Prefix } from "./api";
import { useDrafting } from "./drafts";
import { SaveDrafts } from "./SaveDrafts";
import { prefixProblem } from "./words";

export function Prefixes({ overview, mayWrite }: { overview: Overview; mayWrite: boolean }) {
  const [isAdding, setAdding] = useState(false);
  const { edit } = useDrafting();
  const removal = useMutation({
    mutationFn: ({ prefix, graphs }: Prefix) =>
      Promise.all(graphs.map((graph) => edit(graph, () => [{ path: ["prefixes", prefix] }]))),
  });
  const rows = overview.prefixes.toSorted((a, b) => Number(!a.graphs.length) - Number(!b.graphs.length));
  const add = mayWrite && overview.graphs.length > 0 && (
    <Button size="small" icon={Plus} onPress={() => setAdding(true)}>
      New prefix
    </Button>
  );
  const remove = (row: Prefix) =>
    mayWrite &&
    row.graphs.length > 0 && (
      <IconButton icon={Trash2} size="small" label={`Remove ${row.prefix}`} onPress={() => removal.mutate(row)} />
    );
  return (
    <Card
      title="Prefixes"
      description="Short names for vocabularies. They hold in every manifest of the namespace."
      actions={add}
      flush
    >
      <ProblemNote problem={removal.error} />
      <Table
        label="Prefixes"
        rows={rows}
        rowKey={(row) => row.prefix}
        columns={[
          { id: "prefix", header: "Prefix", cell: (row) => <span className="mono">{row.prefix}:</span> },
          { id: "iri", header: "Stands for", cell: (row) => <span className="mono muted">{row.iri}</span> },
          {
            id: "graphs",
            header: "Declared in",
            cell: (row) => row.graphs.join(", ") || <span className="muted">Built in</span>,
          },
          { id: "Actions", header: "", width: 56, align: "end", cell: remove },
        ]}
      />
      {isAdding && <NewPrefix overview={overview} onClose={() => setAdding(false)} />}
      {removal.data && <SaveDrafts drafts={removal.data} onCancel={removal.reset} onSaved={removal.reset} />}
    </Card>
  );
}

function NewPrefix({ overview: { graphs, prefixes }, onClose }: { overview: Overview; onClose: () => void }) {
  const [prefix, setPrefix] = useState("");
  const [iri, setIri] = useState("");
  const [graph, setGraph] = useState(graphs[0]?.name ?? "");
  const { edit } = useDrafting();
  const review = useMutation({
    mutationFn: () => edit(graph, () => [{ path: ["prefixes", prefix], value: iri.trim() }]),
  });
  const problem = prefixProblem(prefix, prefixes);
  if (review.data) return <SaveDrafts drafts={[review.data]} onCancel={review.reset} onSaved={onClose} />;
  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button
        variant="primary"
        isDisabled={Boolean(problem) || !iri.trim()}
        isPending={review.isPending}
        onPress={() => review.mutate()}
      >
        Review and save…
      </Button>
    </>
  );
  return (
    <Dialog title="New prefix" onClose={onClose} footer={footer}>
      <Stack gap={3}>
        <TextField label="Prefix" mono autoFocus value={prefix} onChange={setPrefix} error={prefix && problem} />
        <TextField label="It stands for" mono placeholder="https://example.org/plant#" value={iri} onChange={setIri} />
        <Select
          label="Declare it in"
          options={graphs.map(({ name }) => ({ id: name, label: name }))}
          value={graph}
          onChange={setGraph}
        />
        <ProblemNote problem={review.error} />
      </Stack>
    </Dialog>
  );
}
