import { get, post, useApi, type StoredResource } from "../api";
import { setIn, toYaml, type Mapping, type Path, type Value } from "../manifest";
import type { Change, TermKind } from "./api";

/** A KnowledgeGraph as it would be saved. */
export interface Draft {
  name: string;
  yaml: string;
  /** None for a new one. */
  version?: string;
}

export const graphYaml = (name: string, spec: Mapping) =>
  toYaml({ apiVersion: "penstock.dev/v1alpha1", kind: "KnowledgeGraph", metadata: { name }, spec });

export const graphPath = (name: string) => `resources/KnowledgeGraph/${encodeURIComponent(name)}`;

export interface Edit {
  /** Within the spec. */
  path: Path;
  value?: Value;
}

/** Drafts start from the stored text at the time of asking, so that they undo nobody's work. */
export function useDrafting() {
  const api = useApi();
  async function edit(name: string, edits: (yaml: string) => Promise<Edit[]> | Edit[]): Promise<Draft> {
    const { yaml, version } = await get<StoredResource>(api(graphPath(name)));
    const edited = (await edits(yaml)).reduce((text, { path, value }) => setIn(text, ["spec", ...path], value), yaml);
    return { name, version, yaml: edited };
  }
  const editTerm = (name: string, term: { subject: string; kind: TermKind; changes?: Change[]; forget?: boolean }) =>
    edit(name, (yaml) => post<Edit[]>(api("knowledge/edits"), { yaml, ...term }));
  return { edit, editTerm };
}
