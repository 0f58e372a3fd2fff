import { useGet, type Resource } from "../api";
import type { Catalog } from "../editor/planning";
import { useIsFolder } from "./api";

/** The streams that a folder's pipelines would write. On a cluster, the operator stores them like any other. */
export function useExports(): Resource[] {
  const { data } = useGet<Catalog>("catalog", { enabled: useIsFolder(), refetchInterval: 10_000 });
  const exported = useIsFolder() ? data?.streams.filter(({ origin }) => origin === "exported") : [];
  return (exported ?? []).map(({ name, fields, exportedBy }) => {
    const spec = { fields, export: { pipeline: exportedBy } };
    return { name, manifest: { apiVersion: "", kind: "EventStream", metadata: { name }, spec } };
  });
}
