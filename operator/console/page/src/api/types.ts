export type Json = null | boolean | number | string | Json[] | { [key: string]: Json };

export type Kind =
  "KnowledgeGraph" | "Broker" | "ClusterPipelineElement" | "PipelineElement" | "EventStream" | "Pipeline";

export interface Session {
  mode: "folder" | "cluster";
  user?: string | null;
  canLogOut?: boolean;
  /** The ways to log in; there only while one must. */
  login?: { token: boolean; oidc: boolean } | null;
  namespace: string;
  namespaces: string[];
  /** The folder or the cluster, for people. */
  place: string;
}

export interface Rights {
  write: Record<Kind | "ConfigMap", boolean>;
  watch: boolean;
  repair: boolean;
}

export interface Diagnostic {
  severity: "error" | "warning";
  code: string;
  message: string;
  help?: string | null;
  step?: string | null;
  file?: string | null;
  line?: number | null;
  column?: number | null;
  resource?: { kind: Kind; namespace: string; name: string } | null;
  /** From the resource's root, such as `spec.steps[2].with`. */
  path?: string | null;
}

export interface Condition {
  type: string;
  status: "True" | "False" | "Unknown";
  reason: string;
  message: string;
  lastTransitionTime: string;
}

export interface Fault {
  reason: string;
  message: string;
  stage?: string;
  step?: string;
}

export interface Status {
  observedGeneration?: number;
  conditions?: Condition[];
  diagnostics?: Diagnostic[];
  faults?: Fault[];
  standbys?: { step: string; streams: string[]; inUse: string[] }[];
  triples?: number;
  deadLetterTopic?: string;
}

export interface Manifest<Spec = Record<string, unknown>> {
  apiVersion: string;
  kind: Kind;
  metadata: {
    name: string;
    namespace?: string;
    generation?: number;
    labels?: Record<string, string>;
    annotations?: Record<string, string>;
  };
  spec: Spec;
}

export interface Resource<Spec = Record<string, unknown>> {
  name: string;
  manifest: Manifest<Spec>;
  generation?: number | null;
  status?: Status | null;
  managedBy?: { tool: string; source?: string | null } | null;
  file?: string | null;
  /** The streams that a pipeline's query names. */
  queried?: { read: string[]; exported: string[] };
}

export interface StoredResource<Spec = Record<string, unknown>> extends Resource<Spec> {
  yaml: string;
  version: string;
}
