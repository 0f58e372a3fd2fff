// What the pages of this folder ask the server.

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { get, post, useApi, useGet, useSession } from "../api";
import type { Diagnostic, Fault, Json, Problem, Rights } from "../api";
import type { Field } from "../forms/description";

/** A pipeline, or a stream that has a pod. */
export interface Running {
  kind: "Pipeline" | "EventStream";
  name: string;
}

export const routeOf = ({ kind, name }: Running, part: string) => `running/${kind}/${encodeURIComponent(name)}/${part}`;

export interface StreamSpec {
  fields: Field[];
  key?: string[];
  readers?: string[];
  quality?: { frequency?: string; latency?: string };
  time?: { field?: string; maxDelay?: string };
  outOfRange?: "pass" | "reject";
  grounding?: { protocol?: string; format?: string; topic: string; broker?: string };
  adapter?: { element: string };
  export?: { pipeline: string; filtered?: boolean };
}

export const useIsFolder = () => useSession().mode === "folder";

/** Undefined until they are known, so that nobody is told of a missing role by mistake. */
export const useKnownRights = () => useGet<Rights>("rights", { staleTime: 60_000 }).data;

/** What the check finds in a folder. On a cluster, each resource's status has that. */
export function useFindings() {
  const url = useApi()("check");
  return useQuery<Diagnostic[], Problem>({
    queryKey: [url],
    queryFn: async ({ signal }) => (await post<{ diagnostics: Diagnostic[] }>(url, { yaml: "" }, signal)).diagnostics,
    enabled: useIsFolder(),
    refetchInterval: 3000,
  });
}

export interface RunningStep {
  name: string;
  faults: Fault[];
}

export const useSteps = (running: Running) =>
  useGet<RunningStep[]>(routeOf(running, "steps"), { enabled: !useIsFolder(), refetchInterval: 2000 });

export interface Figures {
  rateIn: number | null;
  rateOut: Record<string, number>;
  lag: number | null;
  deadLetters: number | null;
}

export interface Measured {
  steps: Record<string, Figures>;
  /** Why figures are missing or too low. */
  notes: string[];
}

const READINGS = 5;

/** The last few readings, oldest first. The server counts for two seconds before each answer. */
export function useReadings(running: Running, enabled: boolean) {
  const url = useApi()(routeOf(running, "figures"));
  return useQuery<Measured[], Problem>({
    queryKey: [url],
    async queryFn({ signal, client, queryKey }) {
      const reading = await get<Measured>(url, signal);
      return [...(client.getQueryData<Measured[]>(queryKey) ?? []), reading].slice(-READINGS);
    },
    enabled,
    gcTime: 0,
    refetchInterval: ({ state }) => (state.error?.isFinal ? false : state.data?.at(-1)?.notes.length ? 3000 : 1000),
  });
}

/** Each unit's everyday symbol. */
export function useSymbols(units: string[]): Map<string, string> {
  const url = useApi()("symbols");
  const { data } = useQuery({
    queryKey: [url, units],
    queryFn: ({ signal }) => post<string[]>(url, units, signal),
    enabled: units.length > 0,
    staleTime: Infinity,
  });
  return new Map(units.map((unit, at) => [unit, data?.[at] ?? unit]));
}

export interface Passed {
  events: { time: string; event: Record<string, Json> }[];
  skipped: number;
  listening?: "yes" | "noPod" | "refused" | "interrupted";
  why?: string;
}

export interface Choice {
  step?: string;
  reason?: string;
  since?: string;
  ids?: number[];
  before?: number;
  all?: boolean;
}

export interface Letter {
  id: number;
  time: string;
  state: "open" | "resent" | "earlierRun";
  reason: string;
  step: string;
  message: string;
  key: string | null;
  original: string;
  isBinary: boolean;
  isCut: boolean;
}

export interface Listing {
  letters: Letter[];
  total: number;
  /** By step, then by reason. */
  counts: Record<string, Record<string, number>>;
  isPartial: boolean;
}

/** Asked only on request, since asking keeps a pod running. */
export function useLetters(running: Running, choice: Choice) {
  const url = useApi()(routeOf(running, "letters"));
  return useQuery<Listing, Problem>({
    queryKey: [url, choice],
    queryFn: ({ signal }) => post<Listing>(url, choice, signal),
    placeholderData: keepPreviousData,
    refetchOnWindowFocus: false,
    retry: false,
    gcTime: 0,
  });
}

export interface Tally {
  resent: number;
  alreadyResent: number;
  wouldRepeat: number;
  refused: number;
  refusals: { id: number; why: string }[];
}

export interface Named {
  term: string;
  label: string;
}

export interface DescribedField extends Field {
  meaning: Named | null;
  symbol: string | null;
  difference?: boolean;
  range?: { min?: number; max?: number };
  oneOf?: Json[];
  quality?: Record<string, string>;
}

export interface Description {
  spec: StreamSpec;
  observes: Named | null;
  eventType: Named | null;
  fields: DescribedField[];
  silentAfter: string | null;
}

export interface Dependent {
  pipeline: { namespace: string; name: string };
  step: string | null;
  how: "reads" | "standby" | "fact" | "names" | "described" | "through";
  property?: string;
  stream?: string;
}
