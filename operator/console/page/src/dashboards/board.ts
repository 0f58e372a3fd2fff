import type { Heading } from "./heading";
import { patience, readStretch, withStretches, type SentStretch, type Stretch } from "./history";
import { TOO_NEW, VERSION, type Line, type Trial, type Trouble, type Update } from "./view";

export type Reading = null | boolean | number | string;

export interface Row {
  time: number;
  values: Map<string, Reading>;
}

interface State {
  recent: { time: number; values: Record<string, Reading> }[];
  /** The fields of the stretches. */
  drawn: string[];
  open: SentStretch[];
}

export type BoardUpdate = Update<Line<Heading, State, SentStretch>>;

interface Known {
  id: string;
  name: string;
  task: number;
  /** The newest events, oldest first. */
  recent: Row[];
  latest: Row;
  stretches: readonly Stretch[];
  /** When this page last saw it send, which counts too, since a device's clock may be behind. */
  heard: number;
}

export interface Member extends Known {
  isStale: boolean;
}

export interface Snapshot {
  heading?: Heading;
  members: Member[];
  trial?: Trial;
  trouble?: Trouble;
  /** Every task has told all that it remembers. */
  isComplete: boolean;
  isCrowded: boolean;
  /** The time against which ages are told: for a sample file, its end. */
  now: number;
}

const byName = new Intl.Collator("en", { numeric: true });

/** What the tasks of one `dashboard` step have told. */
export class Board {
  private heading?: Heading;
  private trial?: Trial;
  private trouble?: Trouble;
  private members = new Map<string, Known>();
  private tasks = 1;
  /** For each task that has caught up, whether it had to leave members out. */
  private crowded = new Map<number, boolean>();

  take(update: BoardUpdate, now = Date.now()) {
    if ("trial" in update) {
      [this.trial, this.heading, this.trouble] = [update.trial, undefined, undefined];
      this.members.clear();
    } else if ("lines" in update) {
      this.trouble = undefined;
      update.lines.forEach((line) => this.read(line, now));
    } else {
      this.trouble = update;
    }
  }

  private read(line: Line<Heading, State, SentStretch>, now: number) {
    if ("heading" in line) {
      // The task has started anew, and tells all again.
      [this.heading, this.tasks] = [line.heading, line.tasks];
      this.crowded.delete(line.task);
      for (const { id, task } of this.members.values()) {
        if (task === line.task || task >= line.tasks) this.members.delete(id);
      }
    } else if ("gone" in line) {
      this.members.delete(JSON.stringify(line.gone));
    } else if ("caughtUp" in line) {
      this.crowded.set(line.task, line.crowded);
    } else if (this.heading?.version === VERSION) {
      const id = JSON.stringify(line.member);
      const before = this.members.get(id);
      const recent = line.state.recent.map(({ time, values }) => ({ time, values: new Map(Object.entries(values)) }));
      const latest = recent.at(-1);
      if (!latest) return;
      const added = [...line.items, ...line.state.open].map((it) => readStretch(it, line.state.drawn));
      const heard = before && latest.time > before.latest.time ? now : (before?.heard ?? 0);
      const stretches = withStretches(before?.stretches ?? [], added);
      this.members.set(id, { id, name: line.member.join(" / "), task: line.task, recent, latest, stretches, heard });
    }
  }

  snapshot(clock = Date.now()): Snapshot {
    const known = [...this.members.values()].sort((a, b) => byName.compare(a.name, b.name));
    const isRecording = this.trial?.simulated === false;
    const now = isRecording ? Math.max(...known.map((it) => it.latest.time)) : clock;
    const silence = (it: Known) => now - Math.max(it.latest.time, isRecording ? -Infinity : it.heard);
    const isReadable = (this.heading?.version ?? VERSION) === VERSION;
    return {
      heading: isReadable ? this.heading : undefined,
      members: known.map((it) => ({ ...it, isStale: silence(it) > patience(it.stretches) })),
      trial: this.trial,
      trouble: isReadable ? this.trouble : TOO_NEW,
      isComplete: this.crowded.size >= this.tasks,
      isCrowded: [...this.crowded.values()].includes(true),
      now,
    };
  }
}
