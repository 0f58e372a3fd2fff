// Connecting, by mouse or keyboard: one end is held, the planner says where the other could go, and only there it can.

import { useState } from "react";

import { post, useApi, type Tone } from "../api";
import type { Link, Point, Spot } from "../graph";
import { OUT, parseSource, specOf, spellSource, type Source } from "../graph/wiring";
import { addStep, connect, nameFor, type Entry } from "./edits";
import { lastLeg, originOf, verdictAt, whyNone } from "./ends";
import { useConnections, type Connection, type ConnectionEnd, type Verdict } from "./planning";
import type { Editor } from "./useEditor";

export interface Held {
  end: ConnectionEnd;
  /** With the step that is being dragged from the palette, if it is one. */
  yaml: string;
  /** The text when it was taken up. It is let go if that changes. */
  since: string;
  step: string;
  entry?: Entry;
}

export interface Notice {
  tone: Tone;
  title: string;
  help?: string;
  /** What was refused, and could be added without a connection. */
  entry?: Entry;
}

export const refusal = (verdict: Partial<Verdict> | undefined): Notice => ({
  tone: "warning",
  title: verdict?.reason ?? "That does not fit here.",
  help: verdict?.help,
});

export function useConnecting(editor: Editor) {
  const { history, elements, drawing, draft, text, changed } = editor;
  const url = useApi()("drafts/connections");
  const [taken, setHeld] = useState<Held>();
  const held = taken?.since === text ? taken : undefined;
  const [told, setTold] = useState<Notice & { since: string }>();
  const verdicts = useConnections({ ...draft, yaml: held?.yaml ?? text }, held?.end);
  const ask = (yaml: string, end: ConnectionEnd) => post<Connection[]>(url, { ...draft, yaml, ...end });
  const tell = (notice: Notice | undefined) => setTold(notice && { ...notice, since: text });

  /** Runs an edit that has to wait for the planner. It is dropped if the text changes meanwhile. */
  async function attempt(edit: () => Promise<Notice | { yaml: string; step: string; said: string }>) {
    try {
      const outcome = await edit();
      if (history.store.get().text !== text) return;
      if ("tone" in outcome) return tell(outcome);
      history.set(outcome.yaml);
      editor.visit(outcome.step);
      editor.announce(outcome.said);
      release();
    } catch (error) {
      tell({ tone: "bad", title: error instanceof Error ? error.message : String(error) });
    }
  }

  function release() {
    setHeld(undefined);
    tell(undefined);
  }

  function join(yaml: string, { from, step, input }: Connection, slot?: number) {
    if (drawing.steps.some(({ name, isCompiled }) => isCompiled && name === step)) {
      throw new Error("What that step reads is up to the query. Add yours behind the query's last step.");
    }
    const takesMany = drawing.steps.find(({ name }) => name === step)?.inputs[0]?.many;
    const place = slot ?? (takesMany ? Infinity : input);
    return changed(yaml, (pipeline) => connect(pipeline, elements, parseSource(from), step, place));
  }

  function withEntry(entry: Entry, before?: string) {
    const step = nameFor(editor.pipeline, entry);
    return { step, yaml: changed(text, (pipeline) => addStep(pipeline, elements, step, entry, before)) };
  }

  /** Adds a step behind a source. On a link, it goes between the link's ends. */
  const addAfter = (entry: Entry, source: Source, link?: Link) =>
    attempt(async () => {
      const port = specOf(entry, elements)?.outputs?.find(({ forEach }) => !forEach)?.name;
      const isLog = drawing.steps.some((it) => it.isCompiled && it.kind === "output" && it.name === link?.to);
      const cut = port && !isLog && link?.slot !== undefined ? link : undefined;
      const isEnd = !drawing.links.some(({ from }) => from === source.step);
      const next = drawing.steps[drawing.steps.findIndex(({ name }) => name === source.step) + 1];
      const { step, yaml } = withEntry(entry, cut?.to ?? (isEnd ? next?.name : undefined));
      const end = { from: spellSource(source) };
      const verdict = verdictAt(drawing, end, await ask(yaml, end), { step });
      if (!verdict?.fits) return { ...refusal(verdict), entry };
      const joined = join(yaml, verdict);
      if (!cut) return { yaml: joined, step, said: `Added ${step} after ${source.step}.` };
      const onward = (await ask(joined, { from: `${step}.${port}` })).find(
        (it) => it.step === cut.to && it.input === cut.input,
      );
      if (!onward?.fits) return { ...refusal(onward), entry };
      return {
        yaml: join(joined, onward, cut.slot),
        step,
        said: `Added ${step} between ${source.step} and ${cut.to}.`,
      };
    });

  const addAlone = (entry: Entry, place?: Point) =>
    attempt(async () => {
      const added = withEntry(entry);
      if (place) editor.pins.put(drawing, added.step, { ...place, isNew: true });
      else editor.pins.clear();
      return { ...added, said: `Added ${added.step}${entry.element ? ", not connected yet" : ""}.` };
    });

  const addOn = (entry: Entry, link: Link) => addAfter(entry, originOf(drawing, link), lastLeg(drawing, link));

  const heldOutput = held && !held.entry && "from" in held.end ? parseSource(held.end.from) : undefined;
  const anchor = heldOutput ?? (editor.link ? originOf(drawing, editor.link) : editor.output);

  return {
    held,
    verdicts,
    notice: told?.since === text ? told : undefined,
    /** What a step from the palette would read. */
    anchor,
    release,
    addAlone,

    /** Takes up a port. */
    hold({ step = "", input, output }: Spot) {
      const end = input === undefined ? { from: spellSource({ step, port: output ?? OUT }) } : { to: { step, input } };
      tell(undefined);
      setHeld({ end, step, yaml: text, since: text });
    },

    /** Takes up something of the palette. */
    carry(entry: Entry) {
      const { step, yaml } = withEntry(entry);
      tell(undefined);
      setHeld({ end: entry.stream ? { from: step } : { to: { step, input: 0 } }, step, yaml, since: text, entry });
    },

    /** Ends the held connection at a spot, if it fits there. */
    drop(spot: Spot) {
      if (!held) return;
      const { end, entry, yaml } = held;
      const link = drawing.links.find(({ id }) => id === spot.link);
      if (link) return void (entry?.element ? addOn(entry, link) : entry && addAlone(entry));
      void attempt(async () => {
        const verdict = verdictAt(drawing, end, verdicts.data ?? (await ask(yaml, end)), spot);
        if (!verdict?.fits) return { ...refusal(verdict ?? { reason: whyNone(drawing, end, spot.step) }), entry };
        const said = [`Connected ${spellSource(parseSource(verdict.from))} to ${verdict.step}.`, ...verdict.notes];
        return { yaml: join(yaml, verdict), step: entry ? held.step : verdict.step, said: said.join(" ") };
      });
    },

    /** Lets go, but leaves a refusal to be read. */
    letGo: () => setHeld(undefined),

    /** Adds something of the palette where the selection is. */
    add(entry: Entry) {
      if (entry.stream || !anchor) void addAlone(entry);
      else void (editor.link && !heldOutput ? addOn(entry, editor.link) : addAfter(entry, anchor));
    },
  };
}

export type Connecting = ReturnType<typeof useConnecting>;
