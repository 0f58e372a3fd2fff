import { useResources, type Resource } from "../api";
import { getIn, listOf, textOf, type Value } from "../manifest/value";
import type { Sink } from "./view";

export interface DeclaredSink extends Sink {
  resource: Resource;
  /** Among the pipeline's steps. */
  index: number;
  description?: string;
  parameters: Value | undefined;
}

export function sinksOf(resource: Resource, element: string): DeclaredSink[] {
  return listOf(getIn(resource.manifest, ["spec", "steps"])).flatMap((step, index) => {
    if (getIn(step, ["element"]) !== element) return [];
    const [name = "", description] = ["name", "description"].map((key) => textOf(getIn(step, [key])));
    return [{ pipeline: resource.name, step: name, resource, index, description, parameters: getIn(step, ["with"]) }];
  });
}

/** The namespace's steps of one element. */
export function useSinks(element: string) {
  const query = useResources("Pipeline");
  return { query, sinks: (query.data ?? []).flatMap((resource) => sinksOf(resource, element)) };
}

export const titleOf = (sink: DeclaredSink) => textOf(getIn(sink.parameters, ["title"])) || sink.pipeline;
