// What there is to draw of a pipeline. It goes by the manifest, so it is there at once and for unfinished ones too;
// the planner's view only adds the steps that it inserts.

import type { ElementSpec } from "../forms/description";
import { getIn, isMapping, listOf, textOf, type Mapping } from "../manifest/value";
import { agentKind, sketchedKind, statedKind, type AgentKind } from "./kinds";
import { summaryOf } from "./summary";
import { exportsOf, nameOf, OUT, parseSource, readsOf, specOf, stepsOf, type Elements, type Source } from "./wiring";

/** A step that the query comes to, as a manifest would have it, and the stream that an INSERT INTO makes of it. */
export interface Compiled {
  step: Mapping;
  exported: string | null;
}

export interface PlannedStep {
  name: string;
  element?: string;
  stream?: string;
  inserted?: string;
  compiled?: Compiled;
  from: string[];
}

export interface DrawnStep {
  name: string;
  /** The words on its card, from the largest to the smallest. */
  label: string;
  title: string;
  summary: string;
  kind: AgentKind;
  /** Why the planner put it in. */
  inserted?: string;
  /** It comes from the query, and changes only with that. */
  isCompiled?: boolean;
  /** It has only a kind and a label. */
  isSketch?: boolean;
  /** It is no step, but the stream of this name that the pipeline exports. */
  exported?: string;
  inputs: { name: string; many?: boolean }[];
  outputs: string[];
}

export interface Link {
  id: string;
  from: string;
  port: string;
  to: string;
  input: number;
  /** Its place in the `from` of a step that the user wrote. */
  slot?: number;
}

export interface Drawing {
  steps: DrawnStep[];
  links: Link[];
}

export const exportId = (stream: string) => `export:${stream}`;

function outputsOf(step: Mapping, spec: ElementSpec | undefined): string[] {
  if (!spec) return [OUT];
  const names = (spec.outputs ?? []).flatMap(({ name, forEach, unlessGiven }) => {
    if (!forEach) return unlessGiven && getIn(step, ["with", unlessGiven]) !== undefined ? [] : [name];
    const members = spec.parameters?.find((it) => it.name === forEach)?.members;
    const usual = (member: string) => textOf(members?.find((it) => it.name === member)?.default);
    const items = [getIn(step, ["with", forEach]) ?? []].flat();
    return items.map((item) =>
      name.replace(/\{[^.}]*\.?([^}]*)\}/g, (_, member: string) =>
        String(getIn(item, member ? [member] : []) ?? usual(member) ?? ""),
      ),
    );
  });
  return [...new Set(names.filter(Boolean))];
}

function drawStep(step: Mapping, elements: Elements): DrawnStep {
  const [name, spec] = [nameOf(step), specOf(step, elements)];
  const common = { name, label: textOf(step.label) ?? name, outputs: outputsOf(step, spec) };
  const kind = sketchedKind(step);
  if (kind) {
    const ports = {
      inputs: kind === "input" ? [] : [{ name: "in", many: true }],
      outputs: kind === "output" ? [] : [OUT],
    };
    return {
      ...common,
      ...ports,
      title: `Sketch: ${kind}`,
      summary: summaryOf(step, spec),
      kind,
      isSketch: true,
    };
  }
  if (step.element === undefined) {
    return { ...common, title: "Stream", summary: textOf(step.stream) ?? "", kind: "input", inputs: [] };
  }
  const inputs = spec ? (spec.inputs ?? []) : [{ name: "in", many: true }];
  const title = spec?.title ?? String(step.element);
  return { ...common, title, summary: summaryOf(step, spec), kind: statedKind(step) ?? agentKind(spec), inputs };
}

function drawInserted({ name, element, stream, inserted = "", from }: PlannedStep, elements: Elements): DrawnStep {
  const drawn = drawStep({ name, element, stream }, elements);
  const inputs = from.length > 0 ? [{ name: "in", many: true }] : [];
  const words = { label: stream ?? drawn.title, title: "Added for you", summary: inserted.replaceAll("`", "") };
  return { ...drawn, ...words, inserted, inputs, outputs: [OUT] };
}

export function drawingOf(pipeline: unknown, elements: Elements, planned: PlannedStep[] = []): Drawing {
  const written = stepsOf(pipeline);
  const plan = new Map(planned.map((step) => [step.name, step]));
  const steps = new Map<string, DrawnStep>();
  const links = new Map<string, Link>();
  const compiled = getIn(pipeline, ["spec", "query"]) ? planned.flatMap((it) => it.compiled ?? []) : [];
  const made = compiled.map(({ step }) => {
    steps.set(nameOf(step), { ...drawStep(step, elements), isCompiled: true });
    return { name: nameOf(step), reads: listOf(step.from).map(String) };
  });
  const results = compiled.findLast(({ step, exported }) => exported ?? nameOf(step) === "query")?.step;
  const above = (at: number) => written.slice(0, at).findLast((it) => !steps.get(nameOf(it))?.isCompiled) ?? results;
  const own = written.flatMap((step, at) => {
    if (!isMapping(step) || !nameOf(step) || steps.has(nameOf(step))) return [];
    steps.set(nameOf(step), drawStep(step, elements));
    return [{ name: nameOf(step), reads: readsOf(step, above(at), elements) }];
  });

  const insertedStep = ({ step }: Source) => (plan.get(step)?.inserted === undefined ? undefined : plan.get(step));
  const leadsFrom = (source: Source, end: Source): boolean =>
    insertedStep(end)?.from.some((before) => leadsFrom(source, parseSource(before))) ??
    (end.step === source.step && end.port === source.port);

  function link(source: Source, to: string, input: number, slot?: number) {
    const inserted = insertedStep(source);
    if (inserted && !steps.has(inserted.name)) {
      steps.set(inserted.name, drawInserted(inserted, elements));
      for (const before of inserted.from) link(parseSource(before), inserted.name, 0);
    }
    const from = steps.get(source.step);
    if (!from || from.kind === "output" || !steps.get(to)?.inputs[input]) return;
    if (!from.outputs.includes(source.port)) from.outputs.push(source.port);
    const id = `${source.step}.${source.port}>${to}.${input}`;
    links.set(id, { id, from: source.step, port: source.port, to, input, slot });
  }

  for (const { name, reads } of [...made, ...own]) {
    reads.forEach((reference, slot) => {
      // The label by which a sketched step goes may have a dot in it.
      const source = steps.has(reference) ? { step: reference, port: OUT } : parseSource(reference);
      // The plan may be that of the text before the last edit.
      const really = parseSource(plan.get(name)?.from[slot] ?? "");
      link(leadsFrom(source, really) ? really : source, name, steps.get(name)?.inputs[0]?.many ? 0 : slot, slot);
    });
  }
  const inserts = compiled.flatMap(({ step, exported }): Mapping[] =>
    exported ? [{ step: nameOf(step), as: exported }] : [],
  );
  for (const entry of [...inserts, ...exportsOf(pipeline)]) {
    const exported = textOf(entry.as) ?? "";
    const readers = listOf(entry.readers).join(", ");
    const words = { label: exported, title: "Saved as a stream", summary: readers && `Shared with ${readers}` };
    const name = exportId(exported);
    const origin = inserts.includes(entry) ? { isCompiled: true } : {};
    steps.set(name, { name, ...words, ...origin, kind: "input", exported, inputs: [{ name: "in" }], outputs: [] });
    link(parseSource(textOf(entry.step) ?? ""), name, 0);
  }
  return { steps: [...steps.values()], links: [...links.values()] };
}
