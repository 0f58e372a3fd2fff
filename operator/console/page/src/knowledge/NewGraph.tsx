import { useState } from "react";
import { useNamespace } from "../api";
import { Button, Dialog, Stack, TextField } from "../ui";
import type { Overview } from "./api";
import { graphYaml, type Draft } from "./drafts";
import { SaveDrafts } from "./SaveDrafts";
import { nameProblem, prefixProblem } from "./words";

interface Props {
  overview: Overview;
  onClose: () => void;
  onSaved: () => void;
}

export function NewGraph({ overview, onClose, onSaved }: Props) {
  const namespace = useNamespace();
  const needsPrefix = overview.prefix === null;
  const [name, setName] = useState(needsPrefix && !overview.graphs.some((it) => it.name === "plant") ? "plant" : "");
  const [description, setDescription] = useState("");
  const [prefix, setPrefix] = useState("plant");
  const [typedIri, setIri] = useState<string>();
  const [drafts, setDrafts] = useState<Draft[]>();
  const iri = typedIri ?? `urn:${prefix}:${namespace}:`;
  const problems = {
    name: nameProblem(name, overview.graphs),
    prefix: needsPrefix ? prefixProblem(prefix, overview.prefixes) : undefined,
  };

  if (drafts) return <SaveDrafts drafts={drafts} onCancel={() => setDrafts(undefined)} onSaved={onSaved} />;
  const spec = { description: description || undefined, prefixes: needsPrefix ? { [prefix]: iri } : undefined };
  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button
        variant="primary"
        isDisabled={Boolean(problems.name ?? problems.prefix)}
        onPress={() => setDrafts([{ name, yaml: graphYaml(name, spec) }])}
      >
        Review and save…
      </Button>
    </>
  );
  return (
    <Dialog title={needsPrefix ? "Start your knowledge" : "New graph"} onClose={onClose} footer={footer}>
      <Stack gap={3}>
        <p className="muted">Your classes, properties and instances are kept in a graph, which is one manifest.</p>
        <TextField label="Name of the graph" autoFocus value={name} onChange={setName} error={name && problems.name} />
        <TextField label="What it holds" placeholder="Optional" value={description} onChange={setDescription} />
        {needsPrefix && (
          <>
            <TextField
              label="Prefix"
              mono
              value={prefix}
              onChange={setPrefix}
              error={problems.prefix}
              description={`Your terms start with it, as in ${prefix}:pump1.`}
            />
            <TextField
              label="It stands for"
              mono
              value={iri}
              onChange={setIri}
              description="This tells your terms from everybody else's. If you will share them, use an address of your company, such as https://example.org/plant#. It is never opened."
            />
          </>
        )}
      </Stack>
    </Dialog>
  );
}
