import { exportId, type DrawnStep } from "../../graph";
import { exportsOf, spellSource } from "../../graph/wiring";
import { listOf, textOf, type Mapping } from "../../manifest";
import { Select } from "../../ui";
import { changeExport, RESOURCE_NAME } from "../edits";
import type { Editor } from "../useEditor";
import { NameField, RESOURCE_NAME_RULE } from "./NameField";
import { PanelHeading } from "./StepPanel";

const namesIn = (text: string) => text.split(/[\s,]+/).filter(Boolean);

export function ExportPanel({ editor, step }: { editor: Editor; step: DrawnStep }) {
  const stream = step.exported ?? "";
  const all = exportsOf(editor.pipeline);
  const entry = all.find((it) => it.as === stream);
  const change = (keys: Mapping) => editor.edit((pipeline) => changeExport(pipeline, stream, keys));
  const outputs = editor.drawing.steps
    .filter(({ inserted }) => inserted === undefined)
    .flatMap(({ name, outputs }) => outputs.map((port) => spellSource({ step: name, port })));

  function check(name: string) {
    if (!RESOURCE_NAME.test(name)) return RESOURCE_NAME_RULE;
    const isOthers = editor.catalog.streams.some((it) => it.name === name && it.exportedBy !== editor.name);
    return isOthers || all.some((it) => it.as === name) ? "Another stream has this name." : undefined;
  }

  return (
    <>
      <PanelHeading editor={editor} step={step}>
        Other pipelines can begin with these events, and find them in their list of streams. Meaning and units carry
        over.
      </PanelHeading>
      <NameField
        label="Stream name"
        value={stream}
        check={check}
        onCommit={(name) => {
          change({ as: name });
          editor.follow(step.name, exportId(name));
        }}
      />
      <Select
        label="Events of"
        options={outputs.map((id) => ({ id, label: id }))}
        value={textOf(entry?.step)?.replace(/\.out$/, "")}
        onChange={(source) => change({ step: source })}
      />
      <NameField
        label="Shared with"
        description="Other namespaces that may read it, with commas between them."
        value={listOf(entry?.readers).join(", ")}
        check={(text) => (namesIn(text).every((name) => RESOURCE_NAME.test(name)) ? undefined : RESOURCE_NAME_RULE)}
        onCommit={(text) => change({ readers: namesIn(text).length > 0 ? namesIn(text) : undefined })}
      />
    </>
  );
}
