import { Code, Plus, Trash2 } from "lucide-react";
import { useState } from "react";
import { del, Problem, useApi, useRefresh, useResource, useResources, type StoredResource } from "../api";
import {
  Badge,
  Button,
  Card,
  Confirm,
  Diagnostics,
  Dialog,
  formatNumber,
  IconButton,
  Loaded,
  Row,
  Stack,
  Table,
  toast,
} from "../ui";
import { CodeEditor } from "../ui/CodeEditor";
import type { GraphSummary, Overview } from "./api";
import { graphPath, graphYaml } from "./drafts";
import { Impact } from "./Impact";
import { SaveDrafts } from "./SaveDrafts";

interface Props {
  overview: Overview;
  /** None for a user who may only look. */
  onNew?: () => void;
}

export function Graphs({ overview, onNew }: Props) {
  const [open, setOpen] = useState<{ graph: GraphSummary; to: "edit" | "remove" }>();
  const stored = useResources("KnowledgeGraph", { refetchInterval: false }).data;
  const close = () => setOpen(undefined);
  const about = (graph: GraphSummary) => (
    <Stack gap={1}>
      <Row>
        <strong>{graph.name}</strong>
        {stored?.some((it) => it.name === graph.name && it.managedBy) && <Badge tone="info">In Git</Badge>}
      </Row>
      {graph.description && <span className="muted">{graph.description}</span>}
      <Diagnostics diagnostics={graph.diagnostics} />
    </Stack>
  );
  const buttons = (graph: GraphSummary) => (
    <Row gap={1} justify="end">
      <IconButton icon={Code} label={`YAML of ${graph.name}`} onPress={() => setOpen({ graph, to: "edit" })} />
      {onNew && (
        <IconButton icon={Trash2} label={`Delete ${graph.name}`} onPress={() => setOpen({ graph, to: "remove" })} />
      )}
    </Row>
  );
  const add = onNew && (
    <Button size="small" icon={Plus} onPress={onNew}>
      New graph
    </Button>
  );
  return (
    <Card title="Graphs" description="Each is one manifest. All of them count together." actions={add} flush>
      <Table
        label="Graphs"
        rows={overview.graphs}
        rowKey={(graph) => graph.name}
        empty="There is no graph yet."
        columns={[
          { id: "name", header: "Name", cell: about },
          {
            id: "documents",
            header: "Imported files",
            cell: (graph) => graph.documents.map((it) => it.key).join(", "),
          },
          {
            id: "facts",
            header: "Facts",
            align: "end",
            cell: ({ facts }) => (facts === null ? "Unreadable" : formatNumber(facts)),
          },
          { id: "Actions", header: "", width: 96, cell: buttons },
        ]}
      />
      {open?.to === "edit" && <GraphText graph={open.graph} mayWrite={Boolean(onNew)} onClose={close} />}
      {open?.to === "remove" && <DeleteGraph graph={open.graph} onClose={close} />}
    </Card>
  );
}

interface DialogProps {
  graph: GraphSummary;
  onClose: () => void;
}

function GraphText({ graph: { name }, mayWrite, onClose }: DialogProps & { mayWrite: boolean }) {
  const stored = useResource("KnowledgeGraph", name, { refetchOnWindowFocus: false });
  const [draft, setDraft] = useState<StoredResource>();
  const [isSaving, setSaving] = useState(false);
  if (draft && isSaving) return <SaveDrafts drafts={[draft]} onCancel={() => setSaving(false)} onSaved={onClose} />;
  const footer = mayWrite && (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" isDisabled={!draft} onPress={() => setSaving(true)}>
        Review and save…
      </Button>
    </>
  );
  return (
    <Dialog title={name} size="large" hasChanges={Boolean(draft)} onClose={onClose} footer={footer}>
      <Loaded query={stored}>
        {(resource) => (
          <CodeEditor
            label="Manifest"
            language="yaml"
            height="55vh"
            value={(draft ?? resource).yaml}
            onChange={mayWrite ? (yaml) => setDraft({ ...(draft ?? resource), yaml }) : undefined}
          />
        )}
      </Loaded>
    </Dialog>
  );
}

function DeleteGraph({ graph: { name, documents }, onClose }: DialogProps) {
  const api = useApi();
  const refresh = useRefresh();
  async function remove() {
    await del(api(graphPath(name)));
    // Only the file that an import made for this graph goes with it.
    const file = `${name}-vocabulary`;
    if (documents.some((it) => it.name === file)) {
      await del(api(`resources/ConfigMap/${file}`)).catch((error: unknown) => {
        if (!(error instanceof Problem && error.status === 404))
          toast(`The ConfigMap ${file} could not be deleted.`, "warning");
      });
    }
    toast(`Deleted ${name}.`);
    await refresh();
  }
  return (
    <Confirm title={`Delete ${name}?`} action="Delete" onClose={onClose} onConfirm={remove}>
      <Stack gap={3}>
        <p>Its facts and its prefixes go with it.</p>
        <Impact yaml={graphYaml(name, {})} />
      </Stack>
    </Confirm>
  );
}
