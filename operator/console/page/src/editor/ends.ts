// Finds, among the planner's verdicts, the one that is meant by a place on the canvas.

import type { Drawing, Link, Spot } from "../graph";
import { parseSource, type Source } from "../graph/wiring";
import type { Connection, ConnectionEnd } from "./planning";

/** The step and the port at which a connection would end that was begun at `end`. */
export const farEnd = (end: ConnectionEnd, { from, step, input }: Connection) =>
  "from" in end ? { step, port: input } : parseSource(from);

/** Where a link's events come from, before any inserted steps. */
export function originOf(drawing: Drawing, link: Link): Source {
  const isInserted = drawing.steps.some(({ name, inserted }) => name === link.from && inserted !== undefined);
  // The stream that opens and closes a context only has a say in which events pass.
  const before = isInserted && drawing.links.find(({ from, to }) => to === link.from && from !== `${to}:stream`);
  return before ? originOf(drawing, before) : { step: link.from, port: link.port };
}

/** The link into the user's own step that a link leads to, past any inserted steps. */
export function lastLeg(drawing: Drawing, link: Link): Link {
  const isInserted = drawing.steps.some(({ name, inserted }) => name === link.to && inserted !== undefined);
  const next = isInserted && drawing.links.find(({ from }) => from === link.to);
  return next ? lastLeg(drawing, next) : link;
}

/** The verdict for a port. For a whole card, that of its best port: one that fits, and if possible a free one. */
export function verdictAt(drawing: Drawing, end: ConnectionEnd, verdicts: Connection[], spot: Spot) {
  const link = drawing.links.find(({ id }) => id === spot.link);
  const at = link ? originOf(drawing, link) : { step: spot.step, port: "from" in end ? spot.input : spot.output };
  const there = verdicts.filter((verdict) => {
    const { step, port } = farEnd(end, verdict);
    return step === at.step && (at.port === undefined || port === at.port);
  });
  const isFree = ({ step, input }: Connection) => !drawing.links.some((it) => it.to === step && it.input === input);
  return there.find((it) => it.fits && isFree(it)) ?? there.find((it) => it.fits) ?? there[0];
}

/** Why there is no verdict for a step. */
export function whyNone(drawing: Drawing, end: ConnectionEnd, name: string | undefined): string {
  const step = drawing.steps.find((it) => it.name === name);
  if (step?.inserted !== undefined) return "This step was added for you. Connect to one of your own.";
  if (step?.exported !== undefined) return "This is a stream for other pipelines.";
  if ("from" in end) return step?.inputs.length ? "A step cannot read itself." : "A stream reads nothing.";
  return step?.outputs.length ? "A step cannot read itself." : "Nothing comes out of this step.";
}
