import { keepPreviousData, useQuery } from "@tanstack/react-query";
import ELK, { type ElkNode } from "elkjs/lib/elk-api";
import workerUrl from "elkjs/lib/elk-worker.min.js?url";

import type { Drawing, DrawnStep } from "./drawing";
import { OUT } from "./wiring";

export interface Point {
  x: number;
  y: number;
}

export interface Layout {
  places: Map<string, Point>;
  /** The corners of each link, its ends included. */
  routes: Map<string, Point[]>;
}

export const CARD = { width: 232, height: 76 };

/** A card's size, and how far from its left edge its ports are. Cards are not measured, so that all is known ahead. */
export function shapeOf({ inputs, outputs }: DrawnStep) {
  const width = Math.max(CARD.width, 92 * Math.max(inputs.length, outputs.length));
  const spread = (ports: unknown[]) => ports.map((_, at) => Math.round((width * (at + 0.5)) / ports.length));
  // The main output stays in the middle, so that a chain runs straight.
  const hasSideExit = outputs.length === 2 && outputs[0] === OUT;
  return {
    width,
    height: CARD.height,
    inputs: spread(inputs),
    outputs: hasSideExit ? [width / 2, width - 44] : spread(outputs),
  };
}

const OPTIONS = {
  "elk.algorithm": "layered",
  "elk.direction": "DOWN",
  "elk.spacing.nodeNode": "24",
  "elk.spacing.edgeNode": "20",
  "elk.layered.spacing.nodeNodeBetweenLayers": "48",
  "elk.layered.spacing.edgeNodeBetweenLayers": "24",
  "elk.layered.considerModelOrder.strategy": "NODES_AND_EDGES",
  "elk.layered.nodePlacement.bk.fixedAlignment": "BALANCED",
  "elk.separateConnectedComponents": "false",
};

function graphOf({ steps, links }: Drawing): ElkNode {
  const portId = (step: string, port: string | number) => JSON.stringify([step, port]);
  const children = steps.map((step) => {
    const { width, height, inputs, outputs } = shapeOf(step);
    const port = (id: string, x: number | undefined, y: number) => {
      return { id, x, y, width: 0, height: 0, layoutOptions: { "elk.port.side": y ? "SOUTH" : "NORTH" } };
    };
    const ports = [
      ...inputs.map((x, at) => port(portId(step.name, at), x, 0)),
      ...step.outputs.map((name, at) => port(portId(step.name, name), outputs[at], height)),
    ];
    return { id: step.name, width, height, ports, layoutOptions: { "elk.portConstraints": "FIXED_POS" } };
  });
  const edges = links.map(({ id, from, port, to, input }) => {
    return { id, sources: [portId(from, port)], targets: [portId(to, input)] };
  });
  return { id: "", layoutOptions: OPTIONS, children, edges };
}

function start() {
  const worker = new Worker(workerUrl);
  // ELK itself would wait for ever for a worker that could not be loaded.
  const failure = new Promise<never>((_, reject) => {
    worker.onerror = () => {
      running = undefined;
      reject(new Error("The part of the console that lays out drawings could not be loaded."));
    };
  });
  return { elk: new ELK({ workerFactory: () => worker, algorithms: ["layered"] }), failure };
}

let running: ReturnType<typeof start> | undefined;

async function arrange(graph: ElkNode): Promise<Layout> {
  running ??= start();
  const { children = [], edges = [] }: ElkNode = await Promise.race([running.elk.layout(graph), running.failure]);
  const routes = edges.map(({ id, sections = [] }) => {
    return [id, sections.flatMap((it) => [it.startPoint, ...(it.bendPoints ?? []), it.endPoint])] as const;
  });
  return { places: new Map(children.map(({ id, x = 0, y = 0 }) => [id, { x, y }])), routes: new Map(routes) };
}

/** Lays out in a worker, and only when the shape changes. The last layout stays until the next is there. */
export function useLayout(drawing: Drawing) {
  const graph = graphOf(drawing);
  return useQuery({
    queryKey: [{ layout: JSON.stringify(graph) }],
    queryFn: () => arrange(graph),
    placeholderData: keepPreviousData,
    staleTime: Infinity,
    gcTime: 60_000,
    networkMode: "always",
    retry: false,
  });
}
