import { useState, type ReactNode } from "react";

import type { Diagnostic, Fault, Resource } from "../api";
import type { DraftStep } from "../editor/planning";
import { Pictogram, type DrawnStep, type Link as Edge } from "../graph";
import { parseSource } from "../graph/wiring";
import { Card, Link, Note, Row, Segmented, Stack } from "../ui";
import { useIsFolder, type Figures } from "./api";
import { Events } from "./Events";
import { Findings } from "./Findings";
import { StreamLink } from "./links";
import { stepsOf } from "./spec";
import { isRunning } from "./standing";
import styles from "./Step.module.css";
import { FIGURES, Standbys } from "./StepsTable";

interface Props {
  resource: Resource;
  step: DrawnStep;
  /** If one was chosen, and not the step: a link that leaves the step. */
  link?: Edge;
  planned: DraftStep[];
  figures?: Figures;
  faults?: Fault[];
  diagnostics: Diagnostic[];
  close: ReactNode;
}

export function StepDetails({ resource, step, link, planned, figures, faults, diagnostics, close }: Props) {
  const [chosen, choose] = useState(link?.port);
  const isFolder = useIsFolder();
  const plannedAs = (name: string) => planned.find((it) => it.name === name);
  const isSink = step.kind === "output";
  const port = isSink ? undefined : (chosen ?? step.outputs[0]);
  const source = port ? { step: step.name, port } : parseSource(plannedAs(step.name)?.from[0] ?? "");
  const fields = plannedAs(source.step)?.outputs.find(({ name }) => name === source.port)?.fields ?? [];

  const stream = plannedAs(step.name)?.stream;
  const description = stepsOf(resource.manifest).find(({ name }) => name === step.name)?.description;
  const tiles = FIGURES.flatMap(([name, meaning, write]) => {
    const value = figures && write(figures);
    return value === undefined ? [] : [{ name, meaning, value }];
  });
  const hasLetters = !!figures?.deadLetters || faults?.some(({ reason }) => reason === "DeadLetters");

  return (
    <Stack gap={3}>
      <Row gap={3} className={styles.heading}>
        <Pictogram kind={step.kind} />
        <div className={styles.named}>
          <h2>{step.label}</h2>
          <p>
            {step.title}
            {step.summary && !step.inserted && <> · {stream ? <StreamLink name={stream} /> : step.summary}</>}
          </p>
        </div>
        {close}
      </Row>
      {description && <p>{description}</p>}
      {step.inserted && <Note>{step.inserted}</Note>}
      <Findings faults={faults} diagnostics={diagnostics} />
      {tiles.length > 0 && (
        <dl className={styles.figures}>
          {tiles.map(({ name, meaning, value }) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                {value} <small>{meaning}</small>
              </dd>
            </div>
          ))}
        </dl>
      )}
      {hasLetters && (
        <p>
          <Link href={`?${new URLSearchParams({ tab: "letters", step: step.name })}`}>See what it set aside</Link>
        </p>
      )}
      <Standbys standbys={resource.status?.standbys?.filter((it) => it.step === step.name)} />
      {!link && step.outputs.length > 1 && !isFolder && (
        <Row>
          <Segmented
            label="Output"
            options={step.outputs.map((id) => ({ id, label: id }))}
            value={port}
            onChange={choose}
          />
        </Row>
      )}
      {isRunning(resource) ? (
        <Events
          key={port}
          title={link ? `Events on their way to ${link.to}` : isSink ? "Events that reach it" : "Events that leave it"}
          running={{ kind: "Pipeline", name: resource.name }}
          step={step.name}
          // Unless one is named, the first is meant, and all who watch that share one listener.
          port={port === step.outputs[0] ? undefined : port}
          fields={fields}
        />
      ) : (
        <Card title="Events">
          <p className="muted">{isFolder ? "Nothing runs in a folder." : "It does not run, so no events pass."}</p>
        </Card>
      )}
    </Stack>
  );
}
