import { useMutation, useQuery } from "@tanstack/react-query";

import { get, put, useApi, useRefresh, useRights } from "../api";
import type { Diagnostic, Kind, Problem, Resource, StoredResource } from "../api";
import { extract, resourcesIn, type Found } from "./text";

export interface Saving {
  kind: Kind | "ConfigMap";
  name: string;
  /** It may hold other resources too. */
  yaml: string;
  /** That of the stored resource which was edited; none for a new one. */
  version?: string;
}

export type Saved = StoredResource & { warnings?: Diagnostic[] };

/** Tries the write without making it, and then makes it on request. */
export function useSaving({ kind, name, yaml, version }: Saving, onSaved: (saved: Saved) => void) {
  const api = useApi();
  const refresh = useRefresh();
  const kinds = Object.keys(useRights().write);
  const url = (it: { kind: string; name: string }) => api(`resources/${it.kind}/${encodeURIComponent(it.name)}`);
  const all = resourcesIn(yaml);
  const own = all.find((it) => it.kind === kind && it.name === name);
  const text = own ? extract(yaml, own) : yaml;
  const others = all.filter((it) => it !== own && own);

  const trial = useQuery<{ missing: Found[]; warnings: Diagnostic[] }, Problem>({
    queryKey: [url({ kind, name }), yaml, version],
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
    async queryFn() {
      const missing: Found[] = [];
      for (const other of kinds.filter((it) => others.some(({ kind }) => kind === it))) {
        const stored = new Set((await get<Resource[]>(api(`resources/${other}`))).map((it) => it.name));
        missing.push(...others.filter((it) => it.kind === other && !stored.has(it.name)));
      }
      // It cannot be tried before what it may need is there.
      if (missing.length > 0) return { missing, warnings: [] };
      const { warnings = [] } = await put<Saved>(url({ kind, name }), { yaml: text, version, dryRun: true });
      return { missing, warnings };
    },
  });

  const write = useMutation<Saved, Problem, string | undefined>({
    async mutationFn(version) {
      const missing = trial.data?.missing ?? [];
      while (missing[0]) {
        await put(url(missing[0]), { yaml: extract(yaml, missing[0]) });
        missing.shift();
      }
      return put<Saved>(url({ kind, name }), { yaml: text, version });
    },
    onSuccess(saved) {
      void refresh();
      onSaved(saved);
    },
  });

  const problem = write.error ?? trial.error;
  const conflict = problem?.body.conflict;
  const theirs = useQuery({
    queryKey: [url({ kind, name }), write.submittedAt],
    queryFn: () => get<StoredResource>(url({ kind, name })),
    enabled: conflict === "changed" || conflict === "exists",
    gcTime: 0,
    refetchOnWindowFocus: false,
  });
  const patch = conflict === "git" ? String(problem?.body.patch ?? "") : undefined;
  return { text, others, trial, write, problem, patch, theirs: theirs.data };
}
