// Descriptions of elements and fields, as the server sends them. What is at its default is left out.

import type { Json } from "../api";
import type { AgentKind } from "../graph/kinds";

export type FieldType = "boolean" | "integer" | "float" | "string" | "timestamp" | "object" | "list";

export interface Field {
  name: string;
  type: FieldType;
  description?: string;
  means?: string;
  unit?: string;
  optional?: boolean;
  fields?: Field[];
  items?: Omit<Field, "name">;
}

/** A field that an element needs. */
export interface Requirement {
  name: string;
  description?: string;
  type?: FieldType | "number" | "scalar";
  means?: string;
  unit?: string;
  many?: boolean;
  optional?: boolean;
  defaultsToKey?: boolean;
}

export interface Input {
  name: string;
  description?: string;
  /** It takes any number of sources. */
  many?: boolean;
  /** Each of them is an input of its own. */
  separate?: boolean;
  fields?: Requirement[];
}

export interface Output {
  /** With `forEach`, a template: the draft's `outputs` have the real names. */
  name: string;
  description?: string;
  forEach?: string;
  unlessGiven?: string;
  /** A template. */
  eventType?: string;
  strategy: "keep" | "append" | "fixed" | "custom" | "transform";
  emits?: "one" | "atMostOne";
}

export type ParameterType =
  | "string"
  | "boolean"
  | "integer"
  | "float"
  | "quantity"
  | "value"
  | "duration"
  | "window"
  | "timestamp"
  | "dates"
  | "timeOfDay"
  | "timeZone"
  | "unit"
  | "term"
  | "classes"
  | "constraints"
  | "area"
  | "secret"
  | "volumeClaim"
  | "configMap"
  | "expression"
  | "template"
  | "field"
  | "key"
  | "pattern"
  | "graphPattern"
  | "construct"
  | "background"
  | "newField"
  | "record";

export interface Parameter {
  name: string;
  description?: string;
  type?: ParameterType;
  oneOf?: Json[];
  anyOf?: Json[];
  instanceOf?: string;
  members?: Parameter[];
  table?: Json;
  many?: boolean;
  optional?: boolean;
  default?: Json;
  unit?: string;
  unitOf?: string;
  units?: string[];
  relative?: boolean;
  min?: Json;
  max?: Json;
  schemes?: string[];
  gives?: string;
  input?: string;
}

/** No step gives it: the planner fills it from the knowledge. */
export const isFilledIn = (it: Parameter) => Boolean(it.table) || it.type === "background";

const FIELD_TYPES = ["string", "float", "integer", "boolean", "timestamp", "list", "object"];
const NEW_FIELD: Parameter[] = [
  { name: "name", type: "string" },
  { name: "type", oneOf: FIELD_TYPES },
  { name: "means", type: "term", optional: true },
  { name: "unit", type: "unit", optional: true },
  { name: "optional", type: "boolean", optional: true },
];

/** A new field is filled in as a record of a field's everyday keys. */
export const inForm = (it: Parameter): Parameter =>
  it.type === "newField" ? { ...it, type: "record", members: NEW_FIELD } : it;

export interface Rule {
  when?: Record<string, Json[]>;
  ifGiven?: string;
  atLeastOne?: string[];
}

export interface ElementSpec {
  title?: string;
  description?: string;
  category?: string;
  /** No key of a description: the catalog adds it. */
  kind?: AgentKind;
  role: "source" | "processor" | "sink";
  image?: string;
  inputs?: Input[];
  parameters?: Parameter[];
  rules?: Rule[];
  outputs?: Output[];
  state?: { groupBy?: string };
  runtime?: string;
  runtimes?: { name: string }[];
}
