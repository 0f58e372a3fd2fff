import { X } from "lucide-react";
import { useMemo, type ReactNode } from "react";
import { useSearchParams } from "react-router";

import type { Diagnostic, StoredResource } from "../api";
import { useCatalog, useDraft } from "../editor/planning";
import { drawingOf, PipelineGraph, type Link, type Selection } from "../graph";
import { Button, Card, IconButton, Note, ProblemNote } from "../ui";
import { useIsFolder, useReadings, useSteps, type Running } from "./api";
import { formatRate, inFlowOrder, marksOf, smoothed } from "./figures";
import { conditionFaults, Findings } from "./Findings";
import styles from "./LiveView.module.css";
import { NOTHING_RUNS, Refusal } from "./notes";
import { isRunning } from "./standing";
import { StepDetails } from "./StepDetails";
import { Standbys, StepsTable } from "./StepsTable";

interface Props {
  resource: StoredResource;
  diagnostics: Diagnostic[];
  missingRole: ReactNode;
  /** Shown above all else. */
  children: ReactNode;
}

/** The drawing with its figures, and beside it the whole pipeline's health, or the details of what is chosen. */
export function LiveView({ resource, diagnostics, missingRole, children }: Props) {
  const { name, manifest, yaml, status, managedBy } = resource;
  const running: Running = { kind: "Pipeline", name };
  const [isFolder, isAtWork] = [useIsFolder(), isRunning(resource)];
  const [params, setParams] = useSearchParams();

  const [catalog, draft] = [useCatalog(), useDraft({ yaml, pipeline: name })];
  const drawing = useMemo(() => {
    const elements = new Map(catalog.data?.elements.map(({ name, spec }) => [name, spec]));
    return drawingOf(manifest, elements, draft.data?.steps);
  }, [manifest, catalog.data, draft.data]);

  // A role may be bound to this one pipeline, so only the server can tell whether there are figures.
  const [steps, readings] = [useSteps(running).data ?? [], useReadings(running, isAtWork)];
  const recent = isAtWork && !readings.error ? (readings.data ?? []) : [];
  // What passed before a silence would contradict it.
  const figures = smoothed(status?.faults?.some(({ reason }) => reason === "Silent") ? recent.slice(-1) : recent);
  const rateOf = ({ from, port }: Link) => figures.get(from)?.rateOut[port];

  const link = drawing.links.find(({ id }) => id === params.get("link"));
  const step = drawing.steps.find(({ name }) => name === (link?.from ?? params.get("step")));
  const selection: Selection | undefined = link ? { link } : step && { step: step.name };
  const select = (it?: Selection) =>
    setParams(it?.link ? { link: it.link.id } : it ? { step: it.step } : {}, { replace: true });
  const show = (step: string) =>
    drawing.steps.some(({ name }) => name === step) && (
      <Button size="small" aria-label={`Show the step ${step}`} onPress={() => select({ step })}>
        Show
      </Button>
    );

  const isEarlier = isAtWork && diagnostics.some(({ severity }) => severity === "error");
  const whole = (
    <>
      {isFolder && <p className="muted">{NOTHING_RUNS}</p>}
      {isEarlier && <Note>An earlier version still runs. The drawing shows the new one, which has errors.</Note>}
      <Findings
        faults={[...conditionFaults(status), ...(status?.faults ?? [])]}
        diagnostics={diagnostics}
        action={show}
      />
      {isAtWork && <Refusal problem={readings.error} />}
      <Card title="Steps" description={isAtWork && "Choose a step or a link to see its events."} flush>
        <StepsTable
          steps={inFlowOrder(drawing)}
          figures={isAtWork ? figures : undefined}
          onSelect={(step) => select({ step })}
        />
      </Card>
      {recent.at(-1)?.notes.map((note) => (
        <Note key={note} tone="warning">
          {note}
        </Note>
      ))}
      <Standbys standbys={status?.standbys} />
      {managedBy && (
        <Note tone="neutral">{`${managedBy.tool} manages this pipeline, so a change is offered as a patch for Git.`}</Note>
      )}
      {missingRole}
    </>
  );

  return (
    <div className={styles.view}>
      <div className={styles.drawing}>
        {!catalog.isPending && !draft.isPending && (
          <PipelineGraph
            drawing={drawing}
            selection={selection}
            onSelect={select}
            marks={marksOf(steps, figures, diagnostics, status?.standbys)}
            linkLabel={(link) => formatRate(rateOf(link))}
            flowing={(link) => (rateOf(link) ?? 0) > 0}
          />
        )}
      </div>
      <section className={styles.side} aria-label="Details" tabIndex={0}>
        {children}
        <ProblemNote problem={catalog.error ?? draft.error} />
        {step ? (
          <StepDetails
            key={link?.id ?? step.name}
            resource={resource}
            step={step}
            link={link}
            planned={draft.data?.steps ?? []}
            figures={figures.get(step.name)}
            faults={steps.find(({ name }) => name === step.name)?.faults}
            diagnostics={diagnostics.filter((it) => it.step === step.name)}
            close={<IconButton icon={X} label="Back to all steps" onPress={() => select()} />}
          />
        ) : (
          whole
        )}
      </section>
    </div>
  );
}
