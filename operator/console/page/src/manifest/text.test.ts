import { describe, expect, test } from "vitest";
import { parse as parseElsewhere } from "yaml";

import { deleteIn, entriesOf, extract, getIn, isMapping, parse, read, resourcesIn, setIn, toYaml, withValue } from ".";
import type { Path, Value } from ".";
import { chance, EXAMPLES, type Chance } from "./testing";

const ODD = `# The head.
apiVersion: v1   # spaced
kind: Odd
metadata: {name: odd,labels: { a: b }}
spec:
    big: 9223372036854775807
    spelled: [1.50, 0x1F, 1_000, 1e3, yes, '010', ~]
    empty:
    base: &base
        window: &short 30s   # short
        by: [a, b]

    same: *base
    more: {<<: *base, window: 1m}
    list:
    - one   # first

    # About two.
    - name: two
      with: {a: *short,
             b: "x"}
    - - nested
      - !!str 5
    tall: [
      a,   # about a
      b,
    ]
    folded: >
        some
        words

    last: end
# The foot.
---
kind: Other
`;

const TEXTS = [
  ...[
    "on",
    "No",
    "y",
    "~",
    "null",
    "010",
    "0x1F",
    "0o7",
    "1_000",
    "1e3",
    ".5",
    ".inf",
    "06:00",
    "2024-03-05",
    "=",
    "<<",
  ],
  ...["", " ", " a", "a ", ">", "a: b", "a #b", "a, b", "[a]", "{a}", "*a", "&a", "!a", "- a", "?", "a?", "a:", "---"],
  ...[
    'a == "b"',
    `'"`,
    "\\d",
    "176 °F",
    "-5 Cel",
    "50 %",
    "a\nb",
    "a\n\n  b\n",
    "a\n\n",
    " a\nb",
    "\t",
    "\0",
    "\u2028",
  ],
];

function anyValue(random: Chance, depth = 0): Value {
  const some = () => Array.from({ length: random.below(4) }, () => anyValue(random, depth + 1));
  const kind = random.below(depth < 3 ? 6 : 4);
  if (kind === 4) return some();
  if (kind === 5) return Object.fromEntries(some().map((item) => [random.pick(["a", "name", "on", "x y"]), item]));
  if (kind === 3) return random.pick([null, true, 0, -1.5, 1e-7, 2n ** 63n - 1n, "long ".repeat(14) + "text"]);
  return random.pick(TEXTS);
}

function pathsIn(value: Value | undefined): Path[] {
  const children = Array.isArray(value) ? [...value.entries()] : isMapping(value) ? entriesOf(value) : [];
  return children.flatMap(([key, child]) => [[key], ...pathsIn(child).map((path) => [key, ...path])]);
}

const changedLines = (before: string, after: string) =>
  after.split("\n").filter((it) => !before.split("\n").includes(it));

describe("reading", () => {
  test("goes by kubectl's rules, and rounds no integer", () => {
    expect(getIn(read(ODD), ["spec"])).toMatchObject({
      big: 9223372036854775807n,
      spelled: [1.5, 31, 1000, 1000, true, "010", null],
      more: { window: "1m", by: ["a", "b"] },
    });
    expect(read("[010, 08, off, 06:00, 2024-03-05]")).toEqual([8, 8, false, "06:00", "2024-03-05"]);
  });

  test("names the line of a flaw, and refuses to edit", () => {
    expect(parse("a: 1\na: 2\n").flaw?.line).toBe(2);
    expect(parse("a: 1\nb: *c\n").flaw).toMatchObject({ line: 2, message: "Nothing above is marked &c" });
    expect(() => setIn("a: [1", ["a"], 2)).toThrow("Mend line 1");
  });

  test("refuses what is too large once its aliases are written out", () => {
    const levels = Array.from({ length: 30 }, (_, at) => `l${at + 1}: &l${at + 1} [*l${at}, *l${at}]`);
    expect(parse(["l0: &l0 x", ...levels].join("\n")).flaw?.message).toContain("million");
  });

  test("survives every prefix of a text", () => {
    for (let length = 0; length < ODD.length; length++) {
      const { flaw, documents } = parse(ODD.slice(0, length));
      expect(flaw ? documents : []).toEqual([]);
    }
  });
});

describe("writing", () => {
  test.each(TEXTS)("the text %j is the same text to other readers", (text) => {
    const value = { block: text, flow: [text] };
    for (const version of ["1.1", "1.2"] as const) expect(parseElsewhere(toYaml(value), { version })).toEqual(value);
    expect(read(toYaml(value))).toEqual(value);
  });

  test("looks like a person's", () => {
    const steps = [{ name: "hot", with: { operator: ">", value: "176 °F", by: "cold:tag", window: "30s" } }];
    expect(toYaml({ metadata: { name: "a" }, spec: { steps, turtle: "a b c .\nd e f .\n" } })).toBe(`metadata: {name: a}
spec:
  steps:
    - {name: hot, with: {operator: ">", value: 176 °F, by: cold:tag, window: 30s}}
  turtle: |
    a b c .
    d e f .
`);
  });
});

describe("an edit", () => {
  test("changes only its own line", () => {
    expect(setIn(ODD, ["apiVersion"], "v2")).toBe(ODD.replace("v1 ", "v2 "));
    expect(setIn(ODD, ["spec", "spelled", 7], "off")).toBe(ODD.replace("~]", '~, "off"]'));
    expect(setIn(ODD, ["spec", "list", 1, "with", "b"], "z")).toBe(ODD.replace('"x"', '"z"'));
    expect(deleteIn(ODD, ["spec", "last"])).toBe(ODD.replace("\n\n    last: end", ""));
    expect(setIn(ODD, ["spec", "a", "b"], 1)).toBe(ODD.replace("last: end", "last: end\n    a: {b: 1}"));
  });

  test("writes out an alias only where it would say the wrong thing", () => {
    expect(changedLines(ODD, setIn(ODD, ["spec", "same", "window"], "5s"))).toEqual([
      "    same: {window: 5s, by: [a, b]}",
    ]);
    expect(changedLines(ODD, setIn(ODD, ["spec", "more", "by"], ["c"]))).toEqual([
      "    more: {<<: *base, window: 1m, by: [c]}",
    ]);
    const edited = setIn(ODD, ["spec", "base", "window"], "9s");
    expect(edited).toContain("window: &short 9s   # short");
    expect(edited).toContain("with: {a: 30s,");
  });

  test("unfolds a line that grows too long, and keeps its spelling and comment", () => {
    const long = "x".repeat(100);
    expect(setIn("steps:\n  - {name: a, with: {f: 1.50}} # why\n", ["steps", 0, "where"], long)).toBe(
      `steps:\n  - name: a # why\n    with: {f: 1.50}\n    where: ${long}\n`,
    );
  });

  test("moves an item with its comments", () => {
    const text = "- {name: a} # A\n# Above B\n- {name: b}\n";
    expect(setIn(text, [], [{ name: "b" }, { name: "a" }])).toBe("# Above B\n- {name: b}\n- {name: a} # A\n");
  });

  test("keeps Windows line ends, and JSON as JSON", () => {
    expect(setIn("a: 1\r\n", ["b"], 2)).toBe("a: 1\r\nb: 2\r\n");
    expect(setIn('{\n  "a": 1\n}\n', ["b"], ["c"])).toBe('{\n  "a": 1,\n  "b": ["c"]\n}\n');
  });

  test("begins an empty text", () => {
    expect(setIn("# Soon.", ["a", 0], 1)).toBe("# Soon.\na: [1]\n");
  });
});

describe.each([...EXAMPLES, ["odd", ODD] as const])("%s", { timeout: 60_000 }, (_, original) => {
  test("comes back byte for byte when a key is added and taken out again", () => {
    for (const place of resourcesIn(original)) {
      const added = setIn(original, [], { ...structuredClone(place.value), extra: 1 }, place);
      expect(added).not.toBe(original);
      expect(deleteIn(added, ["extra"], place)).toBe(original);
    }
  });

  test("can be taken apart into its resources, with every comment", () => {
    const parts = resourcesIn(original).map((found) => extract(original, found));
    expect(parts.map((part) => read(part))).toEqual(parse(original).documents);
    expect(parts.join("---\n")).toBe(original);
  });

  test("says just what seeded edits meant", () => {
    for (let seed = 0; seed < (original === ODD ? 60 : 4); seed++) {
      const random = chance(seed);
      let text = original;
      let expected = parse(text).documents as Value | undefined;
      for (let edit = 0; edit < 10; edit++) {
        const document = random.below(parse(text).documents.length);
        const path = [...(random.pick(pathsIn(getIn(expected, [document]))) ?? ["a"])];
        const there = getIn(expected, [document, ...path]);
        if (random.below(2) && typeof there === "object") path.push(Array.isArray(there) ? there.length : "new");
        const value = random.below(4) ? anyValue(random) : undefined;
        text = setIn(text, path, value, { document, path: [] });
        expected = withValue(expected, [document, ...path], value);
        expect(parse(text).documents, `seed ${seed}, edit ${edit}`).toEqual(expected);
      }
      if (original.startsWith("#")) expect(text.split("\n")[0]).toBe(original.split("\n")[0]);
    }
  });
});

test("there are examples", () => expect(EXAMPLES.length).toBeGreaterThan(5));
