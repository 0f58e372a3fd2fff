import { Share2, Trash2 } from "lucide-react";
import type { ReactNode } from "react";

import { exportId, Pictogram, type DrawnStep } from "../../graph";
import { exportsOf, nameOf, specOf, stepsOf } from "../../graph/wiring";
import { getIn, isMapping, textOf, withValue, type Mapping, type Path, type Value } from "../../manifest";
import { Button, IconButton, Prose, Select, Stack, TextField } from "../../ui";
import { addExport, freeName, renameStep, STEP_NAME } from "../edits";
import { StepForm } from "../inspector/StepForm";
import { renameMentions } from "../mentions";
import type { Editor } from "../useEditor";
import { NameField } from "./NameField";
import styles from "./panels.module.css";
import { SketchChoice } from "./SketchChoice";
import { Sources } from "./Sources";

interface Props {
  editor: Editor;
  step: DrawnStep;
}

export function PanelHeading({ editor, step, children }: Props & { children?: ReactNode }) {
  return (
    <Stack gap={2}>
      <div className={styles.heading}>
        <Pictogram kind={step.kind} small />
        <h2>{step.inserted === undefined ? step.title : step.label}</h2>
        {editor.isEditable && step.inserted === undefined && !step.isCompiled && (
          <IconButton icon={Trash2} label={`Delete ${step.label}`} onPress={() => editor.remove({ step: step.name })} />
        )}
      </div>
      {children && <p className={styles.about}>{children}</p>}
    </Stack>
  );
}

export function StepPanel({ editor, step }: Props) {
  const { name } = step;
  const { pipeline, catalog, output } = editor;
  const value = stepsOf(pipeline).find((it) => nameOf(it) === name);
  if (!isMapping(value)) return null;
  const spec = specOf(value, editor.elements);
  const about = spec?.description ?? catalog.streams.find((it) => it.name === value.stream)?.description;

  function change(path: Path, to: Value | undefined) {
    editor.edit(
      (pipeline) => {
        const place = ["spec", "steps", stepsOf(pipeline).findIndex((it) => nameOf(it) === name)];
        // A field that is left may report its text after its step has gone.
        if (!getIn(pipeline, place)) return pipeline;
        const changed = withValue(pipeline, [...place, ...path], to);
        const settings = getIn(changed, [...place, "with"]);
        const isBare = isMapping(settings) && Object.keys(settings).length === 0;
        return (isBare ? withValue(changed, [...place, "with"], undefined) : changed) as Mapping;
      },
      [name, ...path].join("/"),
    );
  }

  function check(to: string) {
    if (!STEP_NAME.test(to)) return "Use letters, digits, dashes and underscores, and no spaces.";
    return stepsOf(pipeline).some((it) => nameOf(it) === to) ? "Another step has this name." : undefined;
  }

  function rename(to: string) {
    editor.edit((pipeline) => renameStep(renameMentions(pipeline, editor.elements, name, to), name, to));
    editor.follow(name, to);
    editor.announce(`Renamed ${name} to ${to}.`);
  }

  function share() {
    if (!output) return;
    const taken = [...catalog.streams.map((it) => it.name), ...exportsOf(pipeline).map((it) => String(it.as))];
    const stream = freeName(
      `${editor.name}-${name}`
        .toLowerCase()
        .replace(/[^a-z0-9]+/g, "-")
        .replace(/^-|-$/g, ""),
      taken,
    );
    editor.edit((pipeline) => addExport(pipeline, output, stream));
    editor.visit(exportId(stream));
    editor.announce(`The events of ${name} are saved as the stream ${stream}.`);
  }

  if (step.isSketch) {
    return (
      <>
        <PanelHeading editor={editor} step={step}>
          “{step.label}” is only a sketch. The pipeline can run once every step has a stream or an element.
        </PanelHeading>
        <SketchChoice editor={editor} step={step} />
      </>
    );
  }

  const forgets = spec?.state && editor.base.version !== undefined;
  return (
    <>
      <PanelHeading editor={editor} step={step}>
        {about && <Prose>{about}</Prose>}
      </PanelHeading>
      <NameField
        label="Step name"
        value={name}
        description={forgets ? "Under a new name, it starts with an empty memory." : undefined}
        check={check}
        onCommit={rename}
      />
      {value.element === undefined && (
        <Select
          label="Reads the stream"
          options={catalog.streams.map((it) => ({ id: it.name, label: it.name, description: it.title }))}
          placeholder={textOf(value.stream)}
          value={textOf(value.stream)}
          onChange={(stream) => change(["stream"], stream)}
        />
      )}
      <Sources key={`sources ${name}`} editor={editor} step={step} />
      <StepForm key={name} draft={editor.draft} step={name} value={value} onChange={change} />
      <TextField
        label="Note"
        multiline
        rows={2}
        placeholder="What this step is for"
        value={textOf(value.description) ?? ""}
        onChange={(text) => change(["description"], text || undefined)}
      />
      {output && editor.isEditable && (
        <Button icon={Share2} onPress={share}>
          Save as a stream
        </Button>
      )}
    </>
  );
}
