import { describe, expect, test } from "vitest";

import type { ElementSpec } from "../forms/description";
import { drawingOf } from "../graph/drawing";
import { nameOf, stepsOf } from "../graph/wiring";
import { read, resourcesIn, setIn, type Mapping } from "../manifest";
import { chance, EXAMPLES } from "../manifest/testing";
import { addExport, addStep, changeExport, connect, disconnect, nameFor, removeStep, renameStep } from "./edits";

const out = (name: string) => ({ name, strategy: "keep" as const });
const sink: ElementSpec = { role: "sink", inputs: [{ name: "in" }] };
const pair: ElementSpec = { role: "processor", inputs: [{ name: "first" }, { name: "second" }], outputs: [out("out")] };
const filter: ElementSpec = { role: "processor", inputs: [{ name: "in" }], outputs: [out("out"), out("rejected")] };
const union: ElementSpec = { role: "processor", inputs: [{ name: "in", many: true }], outputs: [out("out")] };
const KNOWN = { log: sink, "kafka-publisher": sink, sequence: pair, join: pair, compose: pair, filter, union };
const elements = new Map(Object.entries(KNOWN));

const HEAD = "kind: Pipeline\nspec:\n  steps:\n";
const CHAIN = `${HEAD}    - {name: a, stream: pump}
    # Only the hot ones.
    - {name: b, element: filter}
    - {name: c, element: log}
    - {name: d, element: log, from: [b.rejected]} # The rest.
  exports: [{step: b.rejected, as: rest}]
`;

const edited = (text: string, ...changes: ((pipeline: Mapping) => Mapping)[]) =>
  changes.reduce((text, change) => setIn(text, [], change(read(text) as Mapping)), text);
const from = (step: string, port = "out") => ({ step, port });

test("a chain is written without `from`, in whatever order it was drawn", () => {
  const text = edited(
    "kind: Pipeline\nspec:\n  steps: []\n",
    (it) => addStep(it, elements, "c", { element: "log" }),
    (it) => addStep(it, elements, "b", { element: "filter" }),
    (it) => addStep(it, elements, "a", { stream: "pump" }),
    (it) => connect(it, elements, from("a"), "b", 0),
    (it) => connect(it, elements, from("b"), "c", 0),
  );
  expect(text).toBe(
    `${HEAD}    - {name: a, stream: pump}\n    - {name: b, element: filter}\n    - {name: c, element: log}\n`,
  );
});

test("a step that is not connected does not read the one above", () => {
  expect(edited(CHAIN, (it) => addStep(it, elements, "x", { element: "sequence" }, "c"))).toContain(
    '- {name: x, element: sequence, from: ["?", "?"]}\n    - {name: c, element: log, from: [b]}\n',
  );
});

test("references follow a rename, and nothing else changes", () => {
  expect(edited(CHAIN, (it) => renameStep(it, "b", "on"))).toBe(
    CHAIN.replace("name: b", 'name: "on"').replaceAll("b.rejected", "on.rejected"),
  );
});

test("a chain closes behind a deleted step, whose other readers and exports let go", () => {
  expect(edited(CHAIN, (it) => removeStep(it, elements, "b"))).toBe(`${HEAD}    - {name: a, stream: pump}
    # Only the hot ones.
    - {name: c, element: log}
    - {name: d, element: log, from: ["?"]} # The rest.
`);
});

test("an input that takes many grows and shrinks", () => {
  const two = edited(
    CHAIN,
    (it) => addStep(it, elements, "u", { element: "union" }),
    (it) => connect(it, elements, from("a"), "u", Infinity),
    (it) => connect(it, elements, from("b", "rejected"), "u", Infinity),
  );
  expect(two).toContain("{name: u, element: union, from: [a, b.rejected]}");
  expect(edited(two, (it) => disconnect(it, elements, "u", 0))).toContain("union, from: [b.rejected]}");
});

test("an export that is added and removed leaves no trace", () => {
  const added = edited(CHAIN, (it) => addExport(it, from("b"), "hot"));
  expect(added).toContain("[{step: b.rejected, as: rest}, {step: b, as: hot}]");
  expect(edited(added, (it) => changeExport(it, "hot"))).toBe(CHAIN);
});

test("a new step gets a name that is free and allowed", () => {
  expect(nameFor(read(CHAIN) as Mapping, { stream: "hall/a" })).toBe("a-2");
  expect(nameFor({}, { stream: "pump.7" })).toBe("pump-7");
});

describe.each(EXAMPLES.filter(([, text]) => text.includes("kind: Pipeline\n")))(
  "%s",
  { timeout: 60_000 },
  (_, original) => {
    const placeIn = (text: string) => resourcesIn(text).find(({ kind }) => kind === "Pipeline");
    const pipelineIn = (text: string) => placeIn(text)?.value ?? {};
    const apply = (text: string, pipeline: Mapping) => setIn(text, [], pipeline, placeIn(text));
    // What the planner would make of a query, where an example has one.
    const planned = [{ name: "query", from: [], compiled: { step: { name: "query", stream: "s" }, exported: null } }];
    const linksOf = (text: string) => drawingOf(pipelineIn(text), elements, planned).links;

    test("is as it was after each step is renamed and renamed back", () => {
      for (const name of stepsOf(pipelineIn(original)).map(nameOf)) {
        const renamed = apply(original, renameStep(pipelineIn(original), name, "x"));
        expect(linksOf(renamed)).toHaveLength(linksOf(original).length);
        expect(apply(renamed, renameStep(pipelineIn(renamed), "x", name))).toBe(original);
      }
    });

    test("keeps every link that a seeded edit is not about", () => {
      for (let seed = 0; seed < 5; seed++) {
        const random = chance(seed);
        let text = original;
        for (let edit = 0; edit < 12; edit++) {
          const pipeline = pipelineIn(text);
          const { steps, links } = drawingOf(pipeline, elements, planned);
          const own = steps.filter(({ exported }) => exported === undefined);
          const target = random.pick(own.filter(({ inputs }) => inputs.length > 0))?.name;
          const source = random.pick(own.filter(({ outputs }) => outputs.length > 0)).name;
          const entry = { element: random.pick([...elements.keys()]) };
          const kind = target ? random.below(4) : 0;
          const changed = [
            () => addStep(pipeline, elements, nameFor(pipeline, entry), entry, target),
            () => connect(pipeline, elements, from(source), target, 0),
            () => disconnect(pipeline, elements, target, 0),
            () => removeStep(pipeline, elements, target),
          ][kind]?.();
          text = apply(text, changed ?? {});
          const spared = links.filter((it) => kind === 0 || (it.to !== target && (kind < 3 || it.from !== target)));
          const wanted = [...spared.map(({ id }) => id), ...(kind === 1 ? [`${source}.out>${target}.0`] : [])];
          const now = linksOf(text).map(({ id }) => id);
          expect(now, `seed ${seed}, edit ${edit}`).toEqual(expect.arrayContaining(wanted));
          if (kind === 0) expect(now).toHaveLength(links.length);
        }
      }
    });
  },
);
