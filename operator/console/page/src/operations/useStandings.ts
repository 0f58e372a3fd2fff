import { useNamespace, type Diagnostic, type Resource } from "../api";
import { useFindings, useIsFolder, type Running } from "./api";
import { isAbout, ofFindings, ofStatus, type Standing } from "./standing";

/** Tells how the resources of one kind stand, whichever store holds them. */
export function useStandings(kind: Running["kind"]) {
  const [isFolder, namespace, findings] = [useIsFolder(), useNamespace(), useFindings()];
  const diagnosticsOf = ({ name, status }: Resource<unknown>): Diagnostic[] =>
    (isFolder ? findings.data?.filter((it) => isAbout(it, kind, namespace, name)) : status?.diagnostics) ?? [];
  function standingOf(resource: Resource<unknown>): Standing {
    if (!isFolder) return ofStatus(resource);
    if (findings.error) return { tone: "warning", label: "Not checked", message: findings.error.message };
    return findings.data ? ofFindings(diagnosticsOf(resource)) : { tone: "info", label: "Checking" };
  }
  /** What no page of a pipeline or a stream shows, such as a file that cannot be read. */
  const elsewhere = (findings.data ?? []).filter(
    ({ resource }) => resource?.kind !== "Pipeline" && resource?.kind !== "EventStream",
  );
  return { standingOf, diagnosticsOf, elsewhere };
}
