import { TOO_NEW, VERSION, type Line, type Sink, type Trouble, type Update } from "./view";

export type Severity = "info" | "warning" | "critical";

interface Sent {
  time: number;
  severity: Severity;
  title: string;
  text: string;
}

export interface Message extends Sent, Sink {
  /** The same in every browser and after every restart, and another one in a new run. */
  id: string;
  number: number;
}

export type News = Sink & { update: Update<Line<{ version: number }, null, Sent>> };

export interface Source extends Sink {
  /** By their numbers, so that one which is told again is not doubled. */
  messages: Map<number, Message>;
  /** How many made way for newer ones. */
  dropped: number;
  isComplete: boolean;
  trouble?: Trouble;
}

export const sourceOf = ({ pipeline, step }: Sink) => `${pipeline}/${step}`;

/** What the `notification` steps have told. */
export class Inbox {
  private sources = new Map<string, Source>();
  private last?: { sources: Source[]; messages: Message[] };

  take({ update, ...sink }: News) {
    const name = sourceOf(sink);
    const source: Source = this.sources.get(name) ?? { ...sink, messages: new Map(), dropped: 0, isComplete: false };
    this.sources.set(name, source);
    this.last = undefined;
    if (!("lines" in update)) {
      source.trouble = "trial" in update ? undefined : update;
      return;
    }
    for (const line of update.lines) {
      if ("heading" in line) {
        // The step has started anew, and tells all again.
        source.messages.clear();
        [source.isComplete, source.dropped] = [false, 0];
        source.trouble = line.heading.version === VERSION ? undefined : TOO_NEW;
      } else if ("caughtUp" in line) {
        source.isComplete = true;
      } else if ("items" in line && source.trouble !== TOO_NEW) {
        line.items.forEach((sent, place) => {
          const number = line.from + place;
          source.messages.set(number, { ...sent, ...sink, number, id: `${number}@${sent.time}` });
        });
        [source.dropped, source.trouble] = [line.first, undefined];
        for (const number of source.messages.keys()) if (number < line.first) source.messages.delete(number);
      }
    }
  }

  /** The messages are the newest first. */
  snapshot() {
    const sources = [...this.sources.values()];
    const newest = () => sources.flatMap((it) => [...it.messages.values()]).sort(byTime);
    return (this.last ??= { sources, messages: newest() });
  }
}

const byTime = (a: Message, b: Message) => b.time - a.time || b.number - a.number;
