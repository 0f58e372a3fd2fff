// What a term's form holds: for each property a question, and for each value a slot.

import type { Change, Details, Fact, Shape, TermKind, Value } from "./api";

export interface Question {
  property: string;
  label: string;
  description?: string;
  shape: Shape;
}

export interface Slot {
  key: string;
  property: string;
  /** What is stored, if anything. */
  fact?: Fact;
  /** An empty text states nothing. */
  value: Value;
}

export const [LABEL, COMMENT, TYPE, RANGE, UNIT] = ["rdfs:label", "rdfs:comment", "rdf:type", "rdfs:range", "epa:unit"];
export const QUANTITY = "qudt:QuantityValue";

const text = (property: string, label: string): Question => ({ property, label, shape: { form: "text" } });
const link = (property: string, label: string, kind: TermKind, description: string): Question => ({
  property,
  label,
  description,
  shape: { form: "link", kind },
});

export const NAME = text(LABEL, "Name");
export const DESCRIPTION = text(COMMENT, "Description");
export const USUAL_UNIT = {
  ...text(UNIT, "Usual unit"),
  description: "Forms then offer the units that convert to it.",
};

/** Those that follow the name. */
export const QUESTIONS: Record<TermKind, Question[]> = {
  instance: [link(TYPE, "Is a", "class", "Its class tells which facts to ask for.")],
  class: [link("rdfs:subClassOf", "Kind of", "class", "Its instances then count as instances of that class too.")],
  property: [
    link("rdfs:subPropertyOf", "Special case of", "property", "It then fits wherever that property is asked for."),
    link("rdfs:domain", "Describes", "class", "The form for an instance of that class then asks for it."),
    { property: RANGE, label: "Its value is", shape: { form: "link", kind: "class" } },
  ],
};

export const slotsOf = (term?: Details): Slot[] =>
  term?.facts.flatMap((fact, place) =>
    fact.source.origin === "own" ? [{ key: `${place}`, property: fact.property.id, fact, value: fact.value }] : [],
  ) ?? [];

const isEmpty = (value: Value) => value.text.trim() === "";

export const isChanged = ({ fact, value }: Slot) => (fact ? fact.value.text !== value.text : !isEmpty(value));

/** The changes for each graph. A fact stays in its graph, and a new one goes to `home`. */
export function changesOf(slots: Slot[], home: string): Map<string, Change[]> {
  const changes = new Map<string, Change[]>();
  for (const { property, fact, value } of slots.filter(isChanged)) {
    const [from, to] = [fact?.value, isEmpty(value) ? undefined : value];
    const graph = fact?.source.origin === "own" ? fact.source.graph : home;
    changes.set(graph, [...(changes.get(graph) ?? []), { property, from, to }]);
  }
  return changes;
}

/** What makes a new term a class or a property. */
export function declaration(kind: TermKind): Slot[] {
  const value: Value = { form: "link", text: kind === "class" ? "owl:Class" : "rdf:Property" };
  return kind === "instance" ? [] : [{ key: "declaration", property: TYPE, value }];
}
