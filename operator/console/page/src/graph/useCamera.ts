import { getViewportForBounds, useReactFlow, useViewportStore, type Rect } from "@xyflow/react";
import { useEffect, useEffectEvent, useRef } from "react";

/** Below this zoom the cards cannot be read, so a large graph is shown in part. */
const READABLE = 0.6;
const MARGIN = 32;
export const MIN_ZOOM = 0.05;

function hull(boxes: Rect[]): Rect {
  const [x, y] = [Math.min(...boxes.map((box) => box.x)), Math.min(...boxes.map((box) => box.y))];
  const right = Math.max(...boxes.map((box) => box.x + box.width));
  return { x, y, width: right - x, height: Math.max(...boxes.map((box) => box.y + box.height)) - y };
}

/** How far to move the stretch from `start` to `end` to have it between 0 and `room`. */
const shift = (start: number, end: number, room: number) =>
  start < 0 ? MARGIN - start : end > room ? room - MARGIN - end : 0;

/** Keeps the whole graph in view until the user pans or zooms, and always the step that is `watched`. */
export function useCamera(boxes: Map<string, Rect>, layout: unknown, watched: string | undefined) {
  const flow = useReactFlow();
  const width = useViewportStore((state) => state.width);
  const height = useViewportStore((state) => state.height);
  const isFree = useRef(false);
  const whole = (minZoom: number) => getViewportForBounds(hull([...boxes.values()]), width, height, minZoom, 1, "40px");

  const follow = useEffectEvent((isNew: boolean) => {
    const box = boxes.get(watched ?? "") ?? (isNew ? boxes.values().next().value : undefined);
    if (!box || !width || !height) return;
    const { x, y, zoom } = isNew && !isFree.current ? whole(READABLE) : flow.getViewport();
    const [left, top] = [x + box.x * zoom, y + box.y * zoom];
    const [dx, dy] = [shift(left, left + box.width * zoom, width), shift(top, top + box.height * zoom, height)];
    void flow.setViewport({ x: x + dx, y: y + dy, zoom });
  });
  const isPlaced = boxes.has(watched ?? "");
  useEffect(() => follow(false), [watched, isPlaced]);
  useEffect(() => follow(true), [layout, width, height]);

  return {
    free() {
      isFree.current = true;
    },
    zoom(factor: number) {
      isFree.current = true;
      void flow.zoomTo(flow.getZoom() * factor);
    },
    fit() {
      isFree.current = false;
      if (boxes.size > 0) void flow.setViewport(whole(MIN_ZOOM));
    },
  };
}
