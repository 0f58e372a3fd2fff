// The things on the canvas that can be pointed at, and how the arrow keys lead from one to the next.

import type { Drawing } from "./drawing";
import type { Point } from "./layout";

/** A card, one of its ports, or a link. */
export interface Spot {
  step?: string;
  input?: number;
  output?: string;
  link?: string;
}

export function spotAt(target: EventTarget | null): Spot | undefined {
  const data = (key: string) =>
    (target instanceof Element && target.closest(`[data-${key}]`)?.getAttribute(`data-${key}`)) || undefined;
  const [step, input, output, link] = ["step", "input", "output", "link"].map(data);
  if (link) return { link };
  return step ? { step, input: input === undefined ? undefined : Number(input), output } : undefined;
}

/** Up and down follow the events. Left and right go through all steps in reading order, or a step's links. */
export function neighbour({ links }: Drawing, places: Map<string, Point>, at: Spot, key: string): Spot | undefined {
  const side = key === "ArrowLeft" || key === "ArrowUp" ? -1 : 1;
  const isVertical = key === "ArrowUp" || key === "ArrowDown";
  const link = links.find(({ id }) => id === at.link);
  if (link && isVertical) return { step: side < 0 ? link.from : link.to };
  if (link) {
    const siblings = links.filter(({ from, to }) => from === link.from || to === link.to);
    return { link: siblings.at((siblings.indexOf(link) + side) % siblings.length)?.id };
  }
  const onward = isVertical && links.find(({ from, to }) => (side < 0 ? to : from) === at.step);
  if (onward) return { link: onward.id };
  const order = [...places].sort(([, a], [, b]) => a.y - b.y || a.x - b.x).map(([name]) => name);
  const step = order[order.indexOf(at.step ?? "") + side];
  return step === undefined ? undefined : { step };
}
