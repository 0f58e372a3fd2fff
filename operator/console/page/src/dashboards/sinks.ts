import { useResources, type Resource } from "../api";
import { getIn, isMapping, listOf, textOf, type Value } from "../manifest/value";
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

/** The copies that take a sink's events in the contexts where its parameters differ. */
export function copiesOf(sink: DeclaredSink): DeclaredSink[] {
  return listOf(getIn(sink.resource.manifest, ["spec", "steps", sink.index, "byContext"])).map((variant) => {
    const context = textOf([getIn(variant, ["context"])].flat()[0]) ?? "";
    const [usual, own] = [sink.parameters, getIn(variant, ["with"])].map((it) => (isMapping(it) ? it : {}));
    return { ...sink, step: `${sink.step}:with:${context}`, parameters: { ...usual, ...own } };
  });
}

/** The step as the manifest names it, of which this may be a copy. */
export const declaredStep = ({ step }: Sink) => step.split(":")[0] ?? step;

/** The namespace's steps of one element. */
export function useSinks(element: string) {
  const query = useResources("Pipeline");
  return { query, sinks: (query.data ?? []).flatMap((resource) => sinksOf(resource, element)) };
}

export const titleOf = (sink: DeclaredSink) => textOf(getIn(sink.parameters, ["title"])) || sink.pipeline;
