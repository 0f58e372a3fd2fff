import { Pencil } from "lucide-react";
import { useNavigate } from "react-router";

import { usePath, useRights, type Json } from "../api";
import type { Catalog } from "../editor/planning";
import { drawingOf, Pictogram } from "../graph";
import { Button, Card, Note, Prose, Stack } from "../ui";
import styles from "./goal.module.css";

interface Proposal {
  name: string;
  summary: string;
  gives: { wanted: string; field: string; alternatives: string[] }[];
  /** The values that are only there so that it can be planned. */
  choices: { step: string; key: string; note: string }[];
  manifest: Json;
  yaml: string;
}

export interface Findings {
  pipelines: Proposal[];
  nearest: { summary: string; reasons: string[] }[];
  complete: boolean;
}

function verdict({ pipelines: { length }, complete }: Findings) {
  const limit = complete ? "" : " The search reached its limit; a goal with fewer parts is searched further.";
  if (length === 0) return `No pipeline gives this. Here is what comes nearest.${limit}`;
  return `${length === 1 ? "One pipeline gives this." : `${length} pipelines give this, the best first.`}${limit}`;
}

export function Found({ findings, catalog }: { findings?: Findings; catalog?: Catalog }) {
  return (
    <>
      <p role="status">{findings && verdict(findings)}</p>
      {findings?.pipelines.map((it) => (
        <Proposed key={it.name} proposal={it} catalog={catalog} />
      ))}
      {findings?.nearest.map(({ summary, reasons }, at) => (
        <Card key={at} title={summary}>
          <Sentences all={reasons} />
        </Card>
      ))}
    </>
  );
}

function Sentences({ all }: { all: string[] }) {
  return (
    <ul className={styles.sentences}>
      {all.map((sentence, at) => (
        <li key={at}>
          <Prose>{sentence}</Prose>
        </li>
      ))}
    </ul>
  );
}

function Proposed({ proposal, catalog }: { proposal: Proposal; catalog?: Catalog }) {
  const { summary, gives, choices, manifest, yaml } = proposal;
  const [path, navigate, mayWrite] = [usePath(), useNavigate(), useRights().write.Pipeline];
  const { steps } = drawingOf(manifest, new Map(catalog?.elements.map(({ name, spec }) => [name, spec])));
  const given = gives.map(({ field, wanted, alternatives }) => {
    const others = alternatives.map((name) => `\`${name}\``).join(", ");
    return `The field \`${field}\` gives ${wanted}.${others && ` ${others} would also do.`}`;
  });
  const open = (
    <Button
      icon={Pencil}
      aria-label={`Open in the editor: ${summary}`}
      onPress={() => void navigate(path("new"), { state: { yaml } })}
    >
      Open in the editor
    </Button>
  );
  return (
    <Card title={summary} actions={mayWrite && open}>
      <Stack gap={3}>
        <ol className={styles.steps} aria-label="Steps">
          {steps.map((step) => (
            <li key={step.name}>
              <Pictogram kind={step.kind} />
              <span>
                <strong>{step.title}</strong>
                <span className="muted">{step.summary}</span>
              </span>
            </li>
          ))}
        </ol>
        {given.length > 0 && <Sentences all={given} />}
        {choices.length > 0 && (
          <Note tone="warning" title="These values are stand-ins, for you to choose.">
            <Sentences all={choices.map(({ step, key, note }) => `\`${key}\` of \`${step}\`: ${note}`)} />
          </Note>
        )}
      </Stack>
    </Card>
  );
}
