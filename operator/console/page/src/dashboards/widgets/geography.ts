import { geoMercator, type GeoProjection } from "d3-geo";
import type { Size } from "./useVisibleSize";

export type Position = [longitude: number, latitude: number];

/** What a map shows: its middle, and the pixels to a radian of longitude. */
export interface View {
  centre: Position;
  scale: number;
}

const EARTH_METRES = 6_371_008;
/** Mercator's map has no poles. */
const FURTHEST = 85;
/** From the whole world, down to five centimetres to a pixel. */
const SCALES = [60, 1.3e8] as const;
/** A lone position is shown with some 300 m around it. */
const LONE_SCALE = 6e6;
const MARGIN = 44;

const clamp = (value: number, low: number, high: number) => Math.min(high, Math.max(low, value));
const radians = (degrees: number) => (degrees * Math.PI) / 180;

export const isOnEarth = ([longitude, latitude]: Position) => Math.abs(latitude) <= 90 && Math.abs(longitude) <= 360;

export function project({ centre, scale }: View, { width, height }: Size): GeoProjection {
  return geoMercator()
    .rotate([-centre[0], 0])
    .center([0, centre[1]])
    .scale(scale)
    .translate([width / 2, height / 2])
    .precision(0)
    .clipExtent([
      [-8, -8],
      [width + 8, height + 8],
    ]);
}

export const zoomed = (view: View, factor: number): View => ({ ...view, scale: clamp(view.scale * factor, ...SCALES) });

export function moved(view: View, size: Size, right: number, down: number): View {
  const [longitude, latitude] =
    project(view, size).invert?.([size.width / 2 + right, size.height / 2 + down]) ?? view.centre;
  return { ...view, centre: [longitude, clamp(latitude, -FURTHEST, FURTHEST)] };
}

/** The view that holds all positions, also if they lie on both sides of the date line. */
export function fitted(positions: Position[], size: Size): View {
  const [first] = positions;
  if (!first) return { centre: [0, 20], scale: size.width / 2 / Math.PI };
  const flat = geoMercator().rotate([-first[0], 0]).scale(1).translate([0, 0]);
  let [left, right, top, bottom] = [Infinity, -Infinity, Infinity, -Infinity];
  for (const [longitude, latitude] of positions) {
    const [x, y] = flat([longitude, clamp(latitude, -FURTHEST, FURTHEST)]) ?? [0, 0];
    [left, right, top, bottom] = [Math.min(left, x), Math.max(right, x), Math.min(top, y), Math.max(bottom, y)];
  }
  const scale = Math.min((size.width - 4 * MARGIN) / (right - left), (size.height - 2 * MARGIN) / (bottom - top));
  const centre = flat.invert?.([(left + right) / 2, (top + bottom) / 2]) ?? first;
  return { centre, scale: clamp(Number.isFinite(scale) ? scale : LONE_SCALE, ...SCALES) };
}

/** Whether a view still does, so that the map stands still while things move a little. */
export function suits(view: View, best: View, size: Size): boolean {
  const [x, y] = project(view, size)(best.centre) ?? [0, 0];
  const shift = Math.hypot(x - size.width / 2, y - size.height / 2);
  return shift < MARGIN / 2 && view.scale < best.scale * 1.1 && view.scale > best.scale * 0.7;
}

/** The largest of 1, 2, 5, 10, 20… that is at most `most`. */
export function roundStep(most: number): number {
  const size = 10 ** Math.floor(Math.log10(most));
  return size * ([5, 2].find((it) => it * size <= most) ?? 1);
}

export const metresInPixel = ({ centre, scale }: View) => (EARTH_METRES * Math.cos(radians(centre[1]))) / scale;

export function scaleBar(view: View): { pixels: number; label: string } {
  const metres = roundStep(110 * metresInPixel(view));
  const label = metres >= 1000 ? `${metres / 1000} km` : `${Number(metres.toPrecision(1))} m`;
  return { pixels: metres / metresInPixel(view), label };
}

export interface GridLine {
  pixel: number;
  label: string;
}

export function graticule(view: View, size: Size): { meridians: GridLine[]; parallels: GridLine[] } {
  const projection = project(view, size);
  const degreesInPixel = 1 / radians(view.scale);
  const lines = (low: number, high: number, most: number, sides: string, pixelOf: (degrees: number) => number) => {
    const step = Math.min(60, roundStep(most));
    const decimals = Math.max(0, Math.ceil(-Math.log10(step) - 1e-9));
    return Array.from({ length: Math.max(0, Math.floor(high / step) - Math.ceil(low / step) + 1) }, (_, place) => {
      const degrees = (Math.ceil(low / step) + place) * step;
      const signed = degrees - 360 * Math.round(degrees / 360);
      const side = signed ? ` ${sides[Number(signed < 0)]}` : "";
      return { pixel: pixelOf(degrees), label: `${Math.abs(signed).toFixed(decimals)}°${side}` };
    });
  };
  const [longitude, latitude] = view.centre;
  const half = Math.min(180, (size.width / 2) * degreesInPixel);
  const [south, north] = [size.height, 0].map((y) => projection.invert?.([size.width / 2, y])?.[1] ?? 0);
  const across = (it: number) => size.width / 2 + (it - longitude) / degreesInPixel;
  const down = (it: number) => projection([longitude, it])?.[1] ?? 0;
  const tall = 170 * degreesInPixel * Math.cos(radians(latitude));
  return {
    meridians: lines(longitude - half, longitude + half, 240 * degreesInPixel, "EW", across),
    parallels: lines(Math.max(south ?? 0, -FURTHEST), Math.min(north ?? 0, FURTHEST), tall, "NS", down),
  };
}
