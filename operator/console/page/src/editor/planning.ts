// What the editor asks the planner. Messages put names between backticks; `<Prose>` shows them.

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { post, useApi, useGet, useNamespace, type Json } from "../api";
import type { ElementSpec, Field } from "../forms/description";
import type { Compiled } from "../graph/drawing";

export type { ElementSpec, Field, Input, Output } from "../forms/description";

/** A pipeline that may be unfinished. An input whose `from` is "?" is not connected yet. */
export interface Draft {
  yaml: string;
  /** Which one, if the text has several; else the first. */
  pipeline?: string;
}

export interface CatalogStream {
  /** As a step names it: `NAME`, or `NAMESPACE/NAME` for one that is shared. */
  name: string;
  title?: string;
  description?: string;
  origin: "declared" | "exported" | "shared";
  /** The pipeline that exports it. */
  exportedBy?: string;
  eventType?: string;
  fields: Field[];
}

export interface CatalogElement {
  name: string;
  /** Of this namespace, and not of the whole cluster. */
  own: boolean;
  spec: ElementSpec;
}

export interface Catalog {
  streams: CatalogStream[];
  /** Those that a step can run, so no adapters. */
  elements: CatalogElement[];
  /** Those that can feed a stream. */
  adapters: CatalogElement[];
}

export interface Port {
  name: string;
  fields: Field[];
  /** False while a setting that decides the fields is missing or wrong. */
  complete: boolean;
}

export interface DraftStep {
  name: string;
  element?: string;
  stream?: string;
  /** Why the planner put it in, as a sentence; absent for the user's own steps. */
  inserted?: string;
  compiled?: Compiled;
  /** Each `STEP.PORT` that it really reads, so with the inserted steps. Empty while an input is not known. */
  from: string[];
  /** Empty for a sink, and while an input is not known. */
  outputs: Port[];
}

export interface DraftDiagnostic {
  severity: "error" | "warning";
  code: string;
  /** A sentence, without the step's name. */
  message: string;
  help?: string;
  step?: string;
  /** The way to the value from its step, such as ["with", "ranges", "0", "below"]. */
  at: string[];
  /** Something is only not filled in or connected yet, which deserves a gentler mark than a mistake. */
  unfinished: boolean;
  line?: number;
  column?: number;
}

export interface DraftView {
  /** The user's steps and the inserted ones. */
  steps: DraftStep[];
  diagnostics: DraftDiagnostic[];
}

export interface Verdict {
  fits: boolean;
  /** Why not, in a sentence or two. */
  reason?: string;
  help?: string;
  /** If it fits: what would be converted, or would have to be chosen anew. */
  notes: string[];
}

export interface Connection extends Verdict {
  /** `STEP.PORT`, always with the port. */
  from: string;
  step: string;
  /** The place among the element's inputs. An input that takes many has one verdict, for one more source. */
  input: number;
}

/** The end at which a connection is begun: `STEP` or `STEP.PORT`, or an input. */
export type ConnectionEnd = { from: string } | { to: { step: string; input: number } };

export interface NextStep extends Verdict {
  element: string;
  /** The first of its inputs that fits. */
  input: number;
  /** It is among the few that are worth proposing, for this reason. */
  recommended?: string;
}

export interface Choice {
  /** A field's name, or a term. */
  id: string;
  label?: string;
  /** Its unit, meaning or class, for people. */
  detail?: string;
  /** Why it would not do. */
  refusal?: string;
}

/** What the planner offers for one requirement or parameter. */
export interface Offered {
  fields?: Choice[];
  instances?: Choice[];
  classes?: Choice[];
  /** The units to which a quantity must convert. A bare number is in the first. */
  like?: string[];
  /** For a `value`: the type of its field. */
  type?: Field["type"];
  /** The fields that are taken when it is left out. */
  implied?: string[];
}

export interface StepFormView {
  element?: ElementSpec;
  /** By reference: `field`, `ranges.below`; and for one record of a list, `ranges.0.below`. */
  offered: Record<string, Offered>;
  /** The fields that reach each input; null where that is not known. */
  inputs: (Choice[] | null)[];
  /** The names of the inputs, if they are separate ones. */
  ports?: string[];
  /** For a stream step: its fields. */
  fields: Choice[];
  diagnostics: DraftDiagnostic[];
}

/** Events of a stream, as the text of a file. */
export interface Sample {
  /** Its ending tells the format. */
  name: string;
  text: string;
  /** It holds messages as they were sent, and not plain events. */
  messages?: boolean;
}

export interface PreviewFlow {
  side: "input" | "output";
  name: string;
  fields: Field[];
  /** The first of them, as JSON texts, so that no large integer is rounded on its way. */
  events: string[];
  count: number;
}

export interface PreviewView {
  flows: PreviewFlow[];
  deadLetters: { step: string; reason: string; message: string; original?: Json }[];
  deadLetterCount: number;
  /** Each stream before the step, and where its events came from. */
  sources: { stream: string; origin?: string; events: number; problem?: string }[];
  /** Why there is no output, or not all of it. */
  note?: string;
}

export function useQuestion<T>(path: string, body: object | undefined) {
  const url = useApi()(path);
  return {
    queryKey: [useNamespace(), path, body],
    queryFn: ({ signal }: { signal: AbortSignal }) => post<T>(url, body, signal),
    enabled: body !== undefined,
    gcTime: 30_000,
    retry: false,
  };
}

export function useCatalog() {
  return useGet<Catalog>("catalog");
}

/** The last answer stays while the next is on its way. Debounce text that is being typed. */
export function useDraft(draft: Draft | undefined) {
  return useQuery({ ...useQuestion<DraftView>("drafts/view", draft), placeholderData: keepPreviousData });
}

/** A verdict for every place at which the connection could end. */
export function useConnections(draft: Draft, end: ConnectionEnd | undefined) {
  return useQuery(useQuestion<Connection[]>("drafts/connections", end && { ...draft, ...end }));
}

/** Every element of the catalog as a reader of `STEP` or `STEP.PORT`, best first. */
export function useNextSteps(draft: Draft, from: string | undefined) {
  return useQuery(useQuestion<NextStep[]>("drafts/next", from === undefined ? undefined : { ...draft, from }));
}

export function useStepForm(draft: Draft, step: string) {
  const asked = useQuestion<StepFormView>("drafts/form", { ...draft, step });
  return useQuery({ ...asked, placeholderData: keepPreviousData });
}

export function usePreview(draft: Draft, step: string, samples: Record<string, Sample>) {
  const asked = useQuestion<PreviewView>("preview", { ...draft, step, samples });
  return useQuery({ ...asked, gcTime: 0, placeholderData: keepPreviousData });
}
