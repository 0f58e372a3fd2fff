import { Box, Shapes, Tag, type LucideIcon } from "lucide-react";
import type { Source, TermKind } from "./api";

export const KINDS: Record<TermKind, { title: string; plural: string; icon: LucideIcon; meaning: string }> = {
  instance: {
    title: "Instances",
    plural: "instances",
    icon: Box,
    meaning: "An instance is one real thing, such as pump 1, with facts that pipelines can use, such as its limits.",
  },
  class: {
    title: "Classes",
    plural: "classes",
    icon: Shapes,
    meaning: "A class is a kind of thing, such as a pump. A feed pump counts wherever a pump is asked for.",
  },
  property: {
    title: "Properties",
    plural: "properties",
    icon: Tag,
    meaning: "A property is what a fact or a field tells, such as an oil temperature, which counts as a temperature.",
  },
};

export function sourceWords(source: Source): string {
  if (source.origin === "own") return source.graph;
  if (source.origin === "imported") return source.document.replace(/\.gz$/, "");
  return source.origin === "builtIn" ? "Built in" : "Not described";
}

/** The term for a name that was typed: "Feed pump" is `plant:FeedPump` as a class, and else `plant:feedPump`. */
export function coin(text: string, kind: TermKind, prefix: string | null | undefined): string | undefined {
  const words = text.match(/[\p{L}\p{N}]+/gu);
  if (!words || prefix == null) return undefined;
  const cased = words.map((word, place) => {
    const isSmall = place === 0 && kind !== "class";
    return isSmall ? word.toLowerCase() : word.replace(/^./u, (first) => first.toUpperCase());
  });
  return `${prefix}:${cased.join("")}`;
}

/** A name that Kubernetes takes for a resource. */
const isResourceName = (name: string) => /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/.test(name);

export function nameProblem(name: string, taken: { name: string }[]): string | undefined {
  if (!isResourceName(name)) return "Use small letters, digits and hyphens, at most 63.";
  return taken.some((it) => it.name === name) ? "There is a graph of this name already." : undefined;
}

export function prefixProblem(prefix: string, taken: { prefix: string }[]): string | undefined {
  if (!/^[A-Za-z][\w-]*$/.test(prefix)) return "Start with a letter, and go on with letters, digits or hyphens.";
  return taken.some((it) => it.prefix === prefix) ? "This prefix is in use already." : undefined;
}
