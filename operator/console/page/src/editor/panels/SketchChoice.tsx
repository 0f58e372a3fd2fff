import { agentKind, type DrawnStep } from "../../graph";
import { Select } from "../../ui";
import { fillIn, type Entry } from "../edits";
import type { Editor } from "../useEditor";

/** The streams, or the elements of its kind, that could make a real step of a sketched one. */
export function SketchChoice({ editor, step }: { editor: Editor; step: DrawnStep }) {
  const { streams, elements } = editor.catalog;

  function choose(entry: Entry) {
    const [filled, name] = fillIn(editor.pipeline, step.name, entry);
    editor.edit(() => filled);
    editor.follow(step.name, name);
    editor.visit(name);
    editor.announce(`${step.label} is no longer a sketch.`);
  }

  const common = { value: undefined, isDisabled: !editor.isEditable };
  if (step.kind === "input") {
    const options = streams.map((it) => ({ id: it.name, label: it.name, description: it.title }));
    return <Select label="Reads the stream" options={options} onChange={(stream) => choose({ stream })} {...common} />;
  }
  const options = elements
    .filter(({ spec }) => agentKind(spec) === step.kind)
    .map(({ name, spec }) => ({ id: name, label: spec.title ?? name }));
  return <Select label="Runs the element" options={options} onChange={(element) => choose({ element })} {...common} />;
}
