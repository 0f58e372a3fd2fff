import { useMemo, useState } from "react";

import { drawingOf, type Selection } from "../graph";
import { nameOf, OUT, stepsOf, type Source } from "../graph/wiring";
import { lineOf, parse, resourcesIn, setIn, withValue, type Mapping } from "../manifest";
import { useStore } from "../store";
import { counted, toast } from "../ui";
import { changeExport, disconnect, removeStep } from "./edits";
import type { History } from "./history";
import { createPins } from "./pins";
import { useDraft, type Catalog } from "./planning";

const pipelinesIn = (text: string) => resourcesIn(text).filter(({ kind }) => kind === "Pipeline");

/** The editor's state. The text is the only truth; the drawing and all else follow from it. */
export function useEditor(history: History, catalog: Catalog, name: string | undefined, mayWrite: boolean) {
  const revision = useStore(history.store);
  const { text, sound, settled } = revision;
  const pipelines = useMemo(() => pipelinesIn(sound), [sound]);
  const [chosen, choose] = useState(() => pipelines.findIndex((it) => it.name === name));
  const found = pipelines[chosen] ?? pipelines[0];
  const flaw = useMemo(() => {
    const lacking = { message: "There is no `kind: Pipeline` in this text", line: 1, column: 1 };
    return pipelinesIn(text).length > 0 ? undefined : (parse(text).flaw ?? lacking);
  }, [text]);

  const draft = { yaml: settled, pipeline: pipelines.length > 1 ? found?.name : undefined };
  const view = useDraft(draft);
  const elements = useMemo(() => new Map(catalog.elements.map(({ name, spec }) => [name, spec])), [catalog]);
  const drawing = useMemo(() => drawingOf(found?.value, elements, view.data?.steps), [found, elements, view.data]);

  const [selected, setSelected] = useState<(Selection & { port?: string }) | undefined>(() => {
    // In a new pipeline on a stream, the first element that is clicked reads that stream.
    const [first, ...others] = drawing.steps;
    return name === undefined && first && others.length === 0 ? { step: first.name } : undefined;
  });
  const step = drawing.steps.find((it) => it.name === selected?.step);
  const link = drawing.links.find((it) => it.id === selected?.link?.id);
  const [focus, setFocus] = useState<{ step: string }>();
  const [announcement, announce] = useState("");
  const [pins] = useState(createPins);

  /** The text `yaml` with the pipeline changed. */
  function changed(yaml: string, change: (pipeline: Mapping) => Mapping) {
    const all = pipelinesIn(yaml);
    const place = all[chosen] ?? all[0];
    if (!place) throw new Error("Mend the YAML first, or undo what you typed there.");
    return setIn(yaml, [], change(place.value), place);
  }

  /** Edits of one `kind` in quick succession are undone together. */
  function edit(change: (pipeline: Mapping) => Mapping, kind?: string) {
    try {
      if (mayWrite) history.set(changed(history.store.get().text, change), kind);
    } catch (error) {
      toast(error instanceof Error ? error.message : String(error), "bad");
    }
  }

  /** Selects a step, and moves the keyboard's focus to its card. */
  function visit(step: string | undefined) {
    setSelected(step === undefined ? undefined : { step });
    setFocus(step === undefined ? undefined : { step });
  }

  function remove({ step: name, link }: Selection) {
    const target = drawing.steps.find((it) => it.name === (name ?? link.to));
    if (!target) return;
    const { exported, label } = target;
    if (target.inserted !== undefined) return toast("That goes away by itself when it is no longer needed.", "info");
    if (target.isCompiled) return toast("That comes from the query. Change it there.", "info");
    if (exported !== undefined) edit((pipeline) => changeExport(pipeline, exported));
    else if (link) edit((pipeline) => disconnect(pipeline, elements, link.to, link.slot ?? 0));
    else edit((pipeline) => removeStep(pipeline, elements, target.name));
    const isGone = !link || exported !== undefined;
    announce(isGone ? `Deleted ${label}.` : `Disconnected ${label} from ${link.from}.`);
    const others = drawing.steps.filter((it) => it !== target && it.inserted === undefined && !it.exported);
    const before = others.find((it) => drawing.links.some(({ from, to }) => from === it.name && to === target.name));
    visit(isGone ? (before ?? others.at(-1))?.name : target.name);
  }

  const port = step?.outputs.find((it) => it === selected?.port) ?? step?.outputs.find((it) => it === OUT);
  const firstPort = port ?? step?.outputs[0];
  const output: Source | undefined =
    step && firstPort && step.inserted === undefined ? { step: step.name, port: firstPort } : undefined;

  return {
    ...revision,
    history,
    catalog,
    elements,
    mayWrite,
    /** Why the text as it is typed cannot be drawn. */
    flaw,
    isEditable: mayWrite && !flaw,
    pipelines,
    choose,
    name: found?.name ?? "",
    pipeline: found?.value ?? {},
    draft,
    view,
    diagnostics: view.data?.diagnostics ?? [],
    drawing,
    step,
    link,
    /** The output of the selected step that the next step would read. */
    output,
    select: setSelected,
    focus,
    visit,
    announcement,
    announce,
    pins,
    /** Keeps a card selected and in its place under a new name. */
    follow(from: string, to: string) {
      setSelected((old) => (old?.step === from ? { step: to } : old));
      const pin = pins.of(drawing).get(from);
      if (pin) pins.put(drawing, to, pin);
    },
    undo() {
      if (revision.past.length > 0) announce(`Undone. ${counted(revision.past.length - 1, "change")} left.`);
      history.undo();
    },
    redo() {
      if (revision.future.length > 0) announce(`Redone. ${counted(revision.future.length - 1, "change")} left.`);
      history.redo();
    },
    rename: (to: string) => edit((pipeline) => withValue(pipeline, ["metadata", "name"], to) as Mapping),
    lineOf: (step: string | undefined) =>
      drawing.steps.some((it) => it.isCompiled && it.name === step)
        ? lineOf(sound, ["spec", "query"], found)
        : lineOf(sound, ["spec", "steps", stepsOf(found?.value).findIndex((it) => nameOf(it) === step)], found),
    changed,
    edit,
    remove,
  };
}

export type Editor = ReturnType<typeof useEditor>;
