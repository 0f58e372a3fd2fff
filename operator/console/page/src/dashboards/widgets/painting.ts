/** Draws a map's two layers: the ground, which changes with the view, and what moves on it. */

import { geoPath, type GeoPermissibleObjects } from "d3-geo";
import { token } from "../../ui";
import type { Series } from "../scene";
import { graticule, metresInPixel, project, type Position, type View } from "./geography";
import type { Size } from "./useVisibleSize";

export interface Track {
  member: Series;
  /** Oldest first. */
  positions: Position[];
}

/** Closer than this, a coast of this scale would be drawn kilometres from where it is. */
const FINEST_METRES = 60;
const MOST_LABELS = 24;

export const hasOutlines = (view: View) => metresInPixel(view) >= FINEST_METRES;

function cleared(canvas: HTMLCanvasElement | null, { width, height }: Size) {
  const context = canvas?.getContext("2d");
  if (!canvas || !context) return;
  [canvas.width, canvas.height] = [width * devicePixelRatio, height * devicePixelRatio];
  context.scale(devicePixelRatio, devicePixelRatio);
  context.lineJoin = "round";
  return context;
}

export function paintGround(canvas: HTMLCanvasElement | null, size: Size, view: View, land?: GeoPermissibleObjects) {
  const context = cleared(canvas, size);
  if (!context) return;
  context.fillStyle = token(land && hasOutlines(view) ? "--info-soft" : "--canvas");
  context.fillRect(0, 0, size.width, size.height);
  if (land && hasOutlines(view)) {
    [context.fillStyle, context.strokeStyle] = [token("--canvas"), token("--border-strong")];
    context.beginPath();
    geoPath(project(view, size), context)(land);
    context.fill();
    context.stroke();
  }
  const { meridians, parallels } = graticule(view, size);
  [context.strokeStyle, context.fillStyle] = [token("--canvas-dot"), token("--text-muted")];
  [context.font, context.lineWidth] = [`10px ${token("--font")}`, 0.6];
  for (const { pixel, label } of meridians) {
    context.strokeRect(pixel, -1, 0, size.height + 2);
    if (pixel > 64) context.fillText(label, pixel + 4, 13);
  }
  for (const { pixel, label } of parallels) {
    context.strokeRect(-1, pixel, size.width + 2, 0);
    if (pixel > 24 && pixel < size.height - 32) context.fillText(label, 6, pixel - 4);
  }
}

export function paintTracks(canvas: HTMLCanvasElement | null, size: Size, view: View, tracks: Track[]) {
  const context = cleared(canvas, size);
  if (!context) return;
  const projection = project(view, size);
  const [text, ground, silent] = [token("--text"), token("--canvas"), token("--edge")];
  const coloured = tracks.map((it) => ({ ...it, colour: it.member.isStale ? silent : token(it.member.colour) }));
  [context.lineWidth, context.globalAlpha] = [2, 0.6];
  for (const { positions, colour } of coloured) {
    context.strokeStyle = colour;
    context.beginPath();
    geoPath(projection, context)({ type: "LineString", coordinates: positions });
    context.stroke();
  }
  [context.font, context.globalAlpha] = [`600 12px ${token("--font")}`, 1];
  for (const { member, positions, colour } of coloured) {
    const last = positions.at(-1);
    const [x, y] = (last && projection(last)) ?? [NaN, NaN];
    // A silent member is a ring, so that it is told by more than its colour.
    [context.fillStyle, context.strokeStyle] = member.isStale ? [ground, colour] : [colour, ground];
    context.lineWidth = 2;
    context.beginPath();
    context.arc(x, y, 6, 0, 2 * Math.PI);
    context.fill();
    context.stroke();
    if (tracks.length > MOST_LABELS) continue;
    const label = member.name.slice(0, 40) + (member.isStale ? " (silent)" : "");
    [context.fillStyle, context.strokeStyle, context.lineWidth] = [text, ground, 3];
    context.strokeText(label, x + 10, y + 4);
    context.fillText(label, x + 10, y + 4);
  }
}
