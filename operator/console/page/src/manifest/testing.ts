// What the tests of edits share: seeded chance, and real manifests.

const files = import.meta.glob<string>(["../../../../../deploy/examples/**/*.yaml", "!**/tests/**"], {
  query: "?raw",
  import: "default",
  eager: true,
});

export const EXAMPLES = Object.entries(files).map(([path, text]) => [path.replace(/.*examples\//, ""), text] as const);

export function chance(seed: number) {
  let state = Math.imul(seed + 1, 0x9e3779b1);
  function below(limit: number) {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * limit);
  }
  return { below, pick: <T>(items: readonly T[]) => items[below(items.length)] as T };
}

export type Chance = ReturnType<typeof chance>;
