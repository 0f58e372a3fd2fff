// What can be done to a pipeline, as functions from one manifest's value to the next.

import {
  aboveOf,
  exportsOf,
  nameOf,
  OPEN,
  OUT,
  parseSource,
  readsOf,
  specOf,
  spellSource,
  stepsOf,
} from "../graph/wiring";
import type { Elements, Source } from "../graph/wiring";
import { entriesOf, equal, getIn, isMapping, withValue, type Mapping, type Value } from "../manifest";

/** Something of the palette. */
export type Entry = { stream: string; element?: undefined } | { element: string; stream?: undefined };

/** A step with all that it reads spelled out, so that it keeps its sources wherever it ends up in the list. */
interface Wired {
  step: Value;
  reads: string[];
}

export const STEP_NAME = /^[\w-]{1,253}$/;
export const RESOURCE_NAME = /^[a-z0-9]([a-z0-9.-]{0,251}[a-z0-9])?$/;

export function freeName(wanted: string, taken: Iterable<string>): string {
  const names = new Set(taken);
  let name = wanted;
  for (let number = 2; names.has(name); number++) name = `${wanted}-${number}`;
  return name;
}

export const nameFor = (pipeline: Mapping, { stream, element }: Entry) =>
  freeName((stream ?? element).replace(/.*\//, "").replace(/[^\w-]/g, "-"), stepsOf(pipeline).map(nameOf));

function withFrom(step: Mapping, from: string[] | undefined): Mapping {
  if (!from || step.from || step.element === undefined) return { ...step, from };
  return Object.fromEntries(
    entriesOf(step).flatMap((entry) => [entry, ...(entry[0] === "element" ? [["from", from]] : [])]),
  );
}

function rewire(pipeline: Mapping, elements: Elements, change: (steps: Wired[]) => Wired[]): Mapping {
  const before = stepsOf(pipeline).map((step, at, all) => {
    return { step, reads: isMapping(step) ? readsOf(step, aboveOf(pipeline, all, at), elements) : [] };
  });
  const untouched = new Map(before.map((wired, at) => [wired, nameOf(aboveOf(pipeline, stepsOf(pipeline), at))]));
  const steps = change([...before]).map((wired, at, all) => {
    const { step, reads } = wired;
    const above = all[at - 1]?.step ?? aboveOf(pipeline, [], 0);
    // What its author spelled out stays spelled out.
    const isAsWritten = untouched.has(wired) && (getIn(step, ["from", 0]) || untouched.get(wired) === nameOf(above));
    if (!isMapping(step) || isAsWritten) return step;
    const isImplied = reads[0] !== OPEN && equal(reads, readsOf({ ...step, from: [] }, above, elements));
    return withFrom(step, isImplied || reads.length === 0 ? undefined : reads);
  });
  return withValue(pipeline, ["spec", "steps"], steps) as Mapping;
}

const placeOf = (steps: Wired[], name: string) => steps.findIndex(({ step }) => nameOf(step) === name);
const readsStep = (name: string) => (reference: string) => parseSource(reference).step === name;

const withExports = (pipeline: Mapping, exports: Mapping[]) =>
  equal(exports, exportsOf(pipeline))
    ? pipeline
    : (withValue(pipeline, ["spec", "exports"], exports.length > 0 ? exports : undefined) as Mapping);

/** Adds a step that is not connected, above the step `before` or else at the end. */
export function addStep(pipeline: Mapping, elements: Elements, name: string, entry: Entry, before?: string): Mapping {
  const reads = (specOf(entry, elements)?.inputs ?? []).map(() => OPEN);
  return rewire(pipeline, elements, (steps) => {
    const place = before === undefined ? -1 : placeOf(steps, before);
    return steps.toSpliced(place < 0 ? steps.length : place, 0, { step: { name, ...entry }, reads });
  });
}

/** Moves what a step reads, and what that reads, above it, so that the list can be read from the top. */
function sourcesFirst(steps: Wired[], reader: Wired): Wired[] {
  const place = steps.indexOf(reader);
  const below = new Map(steps.slice(place + 1).map((wired) => [nameOf(wired.step), wired]));
  const lift = (wired: Wired): Wired[] => {
    const sources = wired.reads.flatMap((reference) => {
      const source = below.get(parseSource(reference).step);
      return source && below.delete(nameOf(source.step)) ? lift(source) : [];
    });
    return [...sources, wired];
  };
  return [...new Set([...steps.slice(0, place), ...lift(reader), ...steps.slice(place)])];
}

/** Sets a step's source at `slot`. For an input that takes many, a slot behind the last adds one. */
export function connect(pipeline: Mapping, elements: Elements, source: Source, to: string, slot: number): Mapping {
  return rewire(pipeline, elements, (steps) => {
    const place = placeOf(steps, to);
    const old = steps[place];
    if (!old) return steps;
    const inputs = specOf(old.step, elements)?.inputs ?? [];
    const given = inputs[0]?.many
      ? old.reads.filter((it) => it !== OPEN)
      : inputs.map((_, at) => old.reads[at] ?? OPEN);
    const reader = { ...old, reads: given.toSpliced(slot, 1, spellSource(source)) };
    return sourcesFirst(steps.with(place, reader), reader);
  });
}

function withoutSources(wired: Wired, elements: Elements, reads: string[]): Wired {
  const left = specOf(wired.step, elements)?.inputs?.[0]?.many ? reads.filter((it) => it !== OPEN) : reads;
  return { ...wired, reads: left.length > 0 ? left : [OPEN] };
}

export function disconnect(pipeline: Mapping, elements: Elements, to: string, slot: number): Mapping {
  return rewire(pipeline, elements, (steps) =>
    steps.map((it) => (nameOf(it.step) === to ? withoutSources(it, elements, it.reads.toSpliced(slot, 1, OPEN)) : it)),
  );
}

/** Takes a step out, with its exports. If it was a link in a chain, the chain closes. */
export function removeStep(pipeline: Mapping, elements: Elements, name: string): Mapping {
  const rewired = rewire(pipeline, elements, (steps) => {
    const place = placeOf(steps, name);
    if (place < 0) return steps;
    const [only = OPEN, ...more] = steps[place]?.reads ?? [];
    const heir = (reference: string) => (parseSource(reference).port === OUT && more.length === 0 ? only : OPEN);
    return steps.toSpliced(place, 1).map((wired) => {
      const reads = wired.reads.map((reference) => (readsStep(name)(reference) ? heir(reference) : reference));
      return equal(reads, wired.reads) ? wired : withoutSources(wired, elements, reads);
    });
  });
  const exports = exportsOf(pipeline).filter(({ step }) => !readsStep(name)(String(step)));
  return withExports(rewired, exports);
}

export function renameStep(pipeline: Mapping, name: string, to: string): Mapping {
  const follow = (reference: Value) =>
    typeof reference === "string" && (reference === name || readsStep(name)(reference))
      ? to + reference.slice(name.length)
      : reference;
  const steps = stepsOf(pipeline).map((step) => {
    if (!isMapping(step)) return step;
    const from = Array.isArray(step.from) ? step.from.map(follow) : step.from;
    return { ...step, name: nameOf(step) === name ? to : step.name, from };
  });
  const exports = exportsOf(pipeline).map((entry) => ({ ...entry, step: entry.step && follow(entry.step) }));
  return withExports(withValue(pipeline, ["spec", "steps"], steps) as Mapping, exports);
}

/** Says what a sketched step reads or runs. One that went by its label gets a name, which is returned too. */
export function fillIn(pipeline: Mapping, name: string, entry: Entry): [Mapping, string] {
  const place = stepsOf(pipeline).findIndex((step) => nameOf(step) === name);
  const to = STEP_NAME.test(name) ? name : nameFor(pipeline, entry);
  const renamed = renameStep(pipeline, name, to);
  const step = stepsOf(renamed)[place];
  return [
    isMapping(step) ? (withValue(renamed, ["spec", "steps", place], { ...step, ...entry }) as Mapping) : pipeline,
    to,
  ];
}

export const addExport = (pipeline: Mapping, source: Source, stream: string) =>
  withExports(pipeline, [...exportsOf(pipeline), { step: spellSource(source), as: stream }]);

/** Changes some keys of the export of `stream`, or without `change` removes it. */
export const changeExport = (pipeline: Mapping, stream: string, change?: Mapping) =>
  withExports(
    pipeline,
    exportsOf(pipeline).flatMap((entry) => (entry.as !== stream ? [entry] : change ? [{ ...entry, ...change }] : [])),
  );
