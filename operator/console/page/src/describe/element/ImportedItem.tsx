import { useState } from "react";

import { useResources, useSession, type Manifest } from "../../api";
import type { ElementSpec, Field } from "../../forms/description";
import { Impact } from "../../knowledge/Impact";
import { getIn, textOf } from "../../manifest";
import { SaveDialog } from "../../manifest/SaveDialog";
import { Badge, Button, Card, Note, Stack } from "../../ui";
import { TYPES } from "../stream/fields";
import { Lines, Summary } from "./Summary";

const NOUNS: Record<string, string> = {
  PipelineElement: "Element",
  EventStream: "Stream",
  KnowledgeGraph: "Knowledge",
};

/** One of the manifests of an import. Each is saved by itself, so that nothing comes in unseen. */
export function ImportedItem({ yaml, manifest: { kind, metadata, spec } }: { yaml: string; manifest: Manifest }) {
  const { name } = metadata;
  const verb = useSession().mode === "folder" ? "Save" : "Apply";
  const isTaken = useResources(kind).data?.some((it) => it.name === name);
  const [state, setState] = useState<"shown" | "saving" | "saved">("shown");
  const host = textOf(getIn(spec, ["remote", "url"]));
  const topic = textOf(getIn(spec, ["grounding", "topic"]));
  const action =
    state === "saved" ? (
      <Badge tone="good">Imported</Badge>
    ) : (
      <Button variant="primary" size="small" onPress={() => setState("saving")}>
        {verb} {name}…
      </Button>
    );
  const fields = kind === "EventStream" ? ((spec.fields as Field[] | undefined) ?? []) : [];
  return (
    <Card
      title={`${NOUNS[kind] ?? kind} ${name}`}
      description={host ? `Runs at ${host}` : topic && `Reads your topic ${topic}`}
      actions={action}
    >
      <Stack gap={3}>
        {isTaken && state !== "saved" && (
          <Note tone="warning" title="You have one of this name.">
            Go back and give a name prefix, unless you mean to replace it.
          </Note>
        )}
        {kind === "PipelineElement" && <Summary spec={spec as unknown as ElementSpec} />}
        {kind === "KnowledgeGraph" && <p>The terms that the description uses.</p>}
        <Lines
          title="Fields"
          lines={fields.map((it) => ({ ...it, what: TYPES[it.type] + (it.unit ? `, in ${it.unit}` : "") }))}
        />
      </Stack>
      <SaveDialog
        kind={kind}
        name={name}
        yaml={yaml}
        isOpen={state === "saving"}
        onOpenChange={() => setState("shown")}
        onSaved={() => setState("saved")}
      >
        {isTaken && <Impact yaml={yaml} />}
      </SaveDialog>
    </Card>
  );
}
