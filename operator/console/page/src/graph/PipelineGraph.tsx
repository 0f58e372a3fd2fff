import "@xyflow/react/dist/base.css";

import {
  Background,
  Position,
  ReactFlow,
  ReactFlowProvider,
  useReactFlow,
  type ReactFlowProps,
  type Rect,
} from "@xyflow/react";
import { Maximize, Minus, Plus } from "lucide-react";
import { useEffect, useId, useRef, useState, type KeyboardEvent, type MouseEvent, type ReactNode } from "react";

import { IconButton, Loading, ProblemNote } from "../ui";
import type { Drawing, DrawnStep, Link } from "./drawing";
import styles from "./Graph.module.css";
import { CARD, shapeOf, useLayout, type Point } from "./layout";
import { LinkLine, type LinkEdge } from "./LinkLine";
import { neighbour, spotAt, type Spot } from "./spots";
import { StepCard, type Mark, type StepNode } from "./StepCard";
import { MIN_ZOOM, useCamera } from "./useCamera";
import { useSteady } from "./useSteady";
import { spellSource } from "./wiring";

export type Selection = { step: string; link?: undefined } | { link: Link; step?: undefined };

export interface GraphProps {
  drawing: Drawing;
  selection?: Selection;
  onSelect?: (selection: Selection | undefined) => void;
  marks?: Record<string, Mark | undefined>;
  linkLabel?: (link: Link) => string | undefined;
  flowing?: boolean | ((link: Link) => boolean);
  editing?: Editing;
}

/** Where the user has put a card. One that `isNew` does not push the others aside. */
export type Pin = Point & { isNew?: boolean };

export interface Editing {
  pins: Map<string, Pin>;
  onPin: (step: string, place: Point) => void;
  /** A click or Enter. True if it was part of connecting, and so selects nothing. */
  onPress: (spot: Spot | undefined) => boolean;
  /** Something was dropped, on a spot or in the open, where a card would go at `place`. */
  onDrop: (spot: Spot | undefined, place: Point) => void;
  flow: Pick<ReactFlowProps, "onConnectStart" | "onConnectEnd" | "isValidConnection">;
  /** Each new object moves the keyboard's focus there, as soon as the card is drawn. */
  focus?: { step: string };
  tools: ReactNode;
}

const NODE_TYPES = { step: StepCard };
const EDGE_TYPES = { link: LinkLine };

function handlesOf(step: DrawnStep): StepNode["handles"] {
  const { inputs, outputs, height } = shapeOf(step);
  const [top, bottom] = [
    { y: 0, position: Position.Top },
    { y: height - 1, position: Position.Bottom },
  ];
  return [
    ...inputs.map((x, at) => ({ id: String(at), type: "target" as const, x: x - 0.5, ...top })),
    ...outputs.map((x, at) => ({ id: step.outputs[at], type: "source" as const, x: x - 0.5, ...bottom })),
  ];
}

/** A pipeline as cards and links, from the top down. */
export function PipelineGraph(props: GraphProps) {
  return (
    <ReactFlowProvider>
      <Canvas {...props} />
    </ReactFlowProvider>
  );
}

function Canvas({ drawing, selection, onSelect, marks, linkLabel, flowing, editing }: GraphProps) {
  const { steps, links } = drawing;
  const pins = editing?.pins;
  const flow = useReactFlow();
  const hintId = useId();
  const root = useRef<HTMLDivElement>(null);
  const [focused, setFocused] = useState<Spot>();

  const linked = new Set(links.flatMap(({ from, to }) => [from, to]));
  const arranged = { steps: steps.filter(({ name }) => linked.has(name) || !pins?.get(name)?.isNew), links };
  const layout = useLayout(arranged);
  const boxes = new Map<string, Rect>();
  for (const step of steps) {
    const place = pins?.get(step.name) ?? layout.data?.places.get(step.name);
    if (place)
      boxes.set(step.name, { x: place.x, y: place.y, width: shapeOf(step).width, height: shapeOf(step).height });
  }

  const linkOf = (spot: Spot | undefined) => links.find(({ id }) => id === spot?.link);
  const current = [focused, { step: selection?.step }, { step: steps[0]?.name }].find(
    (spot) => boxes.has(spot?.step ?? "") || linkOf(spot),
  );
  const camera = useCamera(boxes, layout.data, focused?.step ?? linkOf(focused)?.to ?? selection?.step);
  const [followed, setFollowed] = useState(selection?.step);
  if (followed !== selection?.step) {
    setFollowed(selection?.step);
    if (selection?.step !== undefined) setFocused({ step: selection.step });
  }

  const nodes = useSteady<StepNode>(
    steps.flatMap((step) => {
      const { name } = step;
      const box = boxes.get(name);
      if (!box) return [];
      const { x, y, ...size } = box;
      const mark = marks && Object.hasOwn(marks, name) ? marks[name] : undefined;
      const states = { isSelected: selection?.step === name, isCurrent: current?.step === name, isEditable: !!editing };
      const data = { step, mark, hintId, ...states };
      return [{ id: name, type: "step", position: { x, y }, ...size, measured: size, handles: handlesOf(step), data }];
    }),
  );
  const drawable = links.filter(({ from, to }) => boxes.has(from) && boxes.has(to));
  const edges = useSteady<LinkEdge>(
    drawable.map((link) => {
      const { id, from, port, to, input } = link;
      const data = {
        name: `From ${spellSource({ step: from, port })} to ${to.replace(/^export:/, "")}`,
        label: linkLabel?.(link),
        route: pins?.has(from) || pins?.has(to) ? undefined : layout.data?.routes.get(id),
        isMerging: links.some((other) => other !== link && other.to === to && other.input === input),
        isSelected: selection?.link?.id === id,
        isCurrent: current?.link === id,
        isFlowing: typeof flowing === "function" ? flowing(link) : !!flowing,
      };
      const ends = { source: from, sourceHandle: port, target: to, targetHandle: String(input) };
      return { id, type: "link", ...ends, domAttributes: { "aria-hidden": true }, data };
    }),
  );

  const wanted = editing?.focus;
  const granted = useRef(wanted);
  const isWantedThere = boxes.has(wanted?.step ?? "");
  useEffect(() => {
    if (!wanted || wanted === granted.current || !isWantedThere) return;
    // React Flow draws the card a moment after it hears of it.
    let frame = requestAnimationFrame(function attempt() {
      if (focus(root.current, wanted)) granted.current = wanted;
      else frame = requestAnimationFrame(attempt);
    });
    return () => cancelAnimationFrame(frame);
  }, [wanted, isWantedThere]);

  function press(event: MouseEvent) {
    const spot = spotAt(event.target);
    if (spot?.link) focus(root.current, spot);
    if (editing?.onPress(spot)) return;
    // Where nothing is edited, an export stands for the events that go into it.
    const isExport = !editing && steps.some(({ name, exported }) => name === spot?.step && exported !== undefined);
    const link = isExport ? links.find(({ to }) => to === spot?.step) : linkOf(spot);
    onSelect?.(link ? { link } : spot?.step === undefined ? undefined : { step: spot.step });
  }

  function move(event: KeyboardEvent) {
    const spot = spotAt(event.target);
    if (!spot || !event.key.startsWith("Arrow")) return;
    event.preventDefault();
    const next = neighbour(drawing, boxes, spot, event.key);
    if (next) focus(root.current, next);
  }

  if (layout.error) return <ProblemNote problem={layout.error} onRetry={() => void layout.refetch()} />;
  return (
    <div
      ref={root}
      className={styles.graph}
      onClick={(event) => spotAt(event.target) && press(event)}
      onKeyDown={move}
      onDrop={(event) => {
        event.preventDefault();
        const { x, y } = flow.screenToFlowPosition({ x: event.clientX, y: event.clientY });
        editing?.onDrop(spotAt(event.target), { x: x - CARD.width / 2, y: y - CARD.height / 2 });
      }}
      // The mouse's focus must not move the camera between its press and its release.
      onFocus={({ target }) => target.matches(":focus-visible") && spotAt(target) && setFocused(spotAt(target))}
    >
      <ReactFlow<StepNode, LinkEdge>
        aria-label="Drawing of the pipeline"
        aria-busy={layout.isFetching}
        nodes={nodes}
        edges={edges}
        nodeTypes={NODE_TYPES}
        edgeTypes={EDGE_TYPES}
        onNodesChange={(changes) => {
          for (const it of changes) if (it.type === "position" && it.position) editing?.onPin(it.id, it.position);
        }}
        onNodeClick={keepClickable}
        onPaneClick={press}
        onMove={(event) => event && camera.free()}
        nodesDraggable={!!editing}
        nodeDragThreshold={4}
        nodesFocusable={false}
        edgesFocusable={false}
        elementsSelectable={false}
        deleteKeyCode={null}
        panActivationKeyCode={null}
        selectionKeyCode={null}
        connectOnClick={false}
        connectionDragThreshold={4}
        zoomOnDoubleClick={false}
        minZoom={MIN_ZOOM}
        maxZoom={1.5}
        proOptions={{ hideAttribution: true }}
        {...editing?.flow}
      >
        <Background color="var(--canvas-dot)" gap={20} size={1.5} />
      </ReactFlow>
      {layout.isPending && steps.length > 0 && (
        <div className={styles.waiting}>
          <Loading label="Drawing…" />
        </div>
      )}
      <div className={styles.tools}>
        <IconButton icon={Plus} label="Zoom in" onPress={() => camera.zoom(1.25)} />
        <IconButton icon={Minus} label="Zoom out" onPress={() => camera.zoom(0.8)} />
        <IconButton icon={Maximize} label="Show all" onPress={camera.fit} />
        {editing?.tools}
      </div>
      <p id={hintId} hidden>
        Arrow keys move between steps and links. Enter selects.
        {editing && " Tab reaches the step's inputs and outputs, where Enter begins a connection."}
      </p>
    </div>
  );
}

/** React Flow lets clicks through a card unless it has a handler of its own. */
const keepClickable = () => undefined;

function focus(root: HTMLElement | null, { step, link }: Spot): boolean {
  const selector = link ? `[data-link="${CSS.escape(link)}"]` : `[data-step="${CSS.escape(step ?? "")}"] > `;
  const face = root?.querySelector<HTMLElement>(`${selector}[data-face]`);
  face?.focus({ preventScroll: true });
  return !!face;
}
