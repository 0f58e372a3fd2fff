import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { get, useApi, useGet, useNamespace, type Diagnostic, type Problem } from "../api";
import { useDebounced } from "../ui/useDebounced";

export type TermKind = "class" | "property" | "instance";

export type Source =
  | { origin: "own"; graph: string }
  | { origin: "imported"; graph: string; document: string }
  | { origin: "builtIn" | "mentioned" };

export interface Name {
  id: string;
  label: string;
  /** Absent if there is nothing to show of it. */
  kind?: TermKind;
}

export interface Summary extends Name {
  kind: TermKind;
  comment: string;
  source: Source;
  above: string[];
  below: number;
}

export interface Found {
  total: number;
  terms: Summary[];
  /** The one that new terms get. */
  prefix: string | null;
}

export type Form = "text" | "number" | "quantity" | "boolean" | "link" | "structure";

export interface Value {
  form: Form;
  text: string;
  language?: string;
  datatype?: string;
}

export interface Shape {
  form: Form;
  unit?: string;
  kind?: TermKind;
  class?: string;
}

export interface Fact {
  property: Name;
  value: Value;
  shown: string;
  target?: TermKind;
  source: Source;
}

export interface Details extends Name {
  kind: TermKind;
  iri: string;
  comment: string;
  source: Source;
  isDescribed: boolean;
  path: Name[];
  facts: Fact[];
  factCount: number;
  references: { subject: Name; property: Name; shown: string }[];
  referenceCount: number;
  mentions: { kind: "EventStream" | "PipelineElement"; name: string; part: string | null }[];
  shape: Shape | null;
}

export interface Proposal {
  property: Name;
  comment: string;
  shape: Shape;
  usual: boolean;
}

export interface GraphSummary {
  name: string;
  description: string | null;
  facts: number | null;
  documents: { name: string; key: string }[];
  diagnostics: Diagnostic[];
}

export interface Prefix {
  prefix: string;
  iri: string;
  graphs: string[];
}

export type Counts = Record<TermKind, number>;

export interface Overview {
  graphs: GraphSummary[];
  prefixes: Prefix[];
  ours: Counts;
  prefix: string | null;
}

export interface Change {
  property: string;
  from?: Value;
  to?: Value;
}

export type Search = {
  kind: TermKind;
  q?: string;
  class?: string;
  from?: string;
  below?: string;
};

const PAGE = 100;
export const TYPING_MS = 120;

export const useOverview = () => useGet<Overview>("knowledge");

export const useDetails = (id: string | undefined) =>
  useGet<Details>("knowledge/term", { params: { id }, enabled: Boolean(id) });

export const useProposals = (ofClass: string | undefined) =>
  useGet<Proposal[]>("knowledge/proposals", { params: { class: ofClass }, enabled: Boolean(ofClass) });

/** The best few, for a picker. */
export function useMatches({ q, ...search }: Search, enabled = true) {
  const asked = useDebounced(q, TYPING_MS);
  const params = { ...search, q: asked, limit: 30 };
  const query = useGet<Found>("knowledge/terms", { params, enabled, placeholderData: keepPreviousData });
  return { query, isCurrent: asked === q && !query.isPlaceholderData && !query.isPending };
}

/** What is known under this very id, or nothing. */
export function useKnown(id: string) {
  const { data } = useGet<Found>("knowledge/terms", { params: { q: id, limit: 1 }, enabled: id.includes(":") });
  return data?.terms.find((term) => term.id === id);
}

export function usePages(search: Search) {
  const api = useApi();
  const query = useInfiniteQuery<Found, Problem>({
    queryKey: [useNamespace(), "knowledge/terms", "pages", search],
    queryFn: ({ pageParam, signal }) =>
      get<Found>(api("knowledge/terms", { ...search, offset: Number(pageParam), limit: PAGE }), signal),
    initialPageParam: 0,
    getNextPageParam: ({ total }, pages) => (pages.length * PAGE < total ? pages.length * PAGE : undefined),
    placeholderData: keepPreviousData,
  });
  const terms = query.data?.pages.flatMap((page) => page.terms) ?? [];
  return { query, terms, total: query.data?.pages[0]?.total ?? 0 };
}
