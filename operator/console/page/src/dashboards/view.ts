/** What the server passes on of a sink's memory; docs/dashboards.md describes the lines. */

export type Line<Heading, State, Item> = { task: number } & (
  | { heading: Heading; tasks: number }
  | { member: string[]; state: State; first: number; from: number; items: Item[] }
  | { gone: string[] }
  | { caughtUp: true; crowded: boolean }
);

export interface Trial {
  samples: string[];
  simulated: boolean;
}

export type Update<L> = { lines: L[] } | { trial: Trial } | Trouble;
export type Trouble = { stopped: true } | { interrupted: string } | { failed: string };

/** The version of headings that this page can read. */
export const VERSION = 1;
export const TOO_NEW: Trouble = { failed: "the pipeline runs a later release than this console; upgrade the console" };

export interface Sink {
  pipeline: string;
  step: string;
}
