// The parts of an element's description, as people call them.

import type { ParameterType } from "../../forms/description";
import { TYPES } from "../stream/fields";

export const NEEDED_TYPES: Record<string, string> = {
  number: "Number",
  ...TYPES,
  float: "Number with decimals",
  scalar: "Any single value",
};

export const PARAMETER_TYPES: Record<ParameterType, string> = {
  float: "Number",
  integer: "Whole number",
  string: "Text",
  boolean: "Yes or no",
  duration: "Duration",
  window: "Duration or number of events",
  quantity: "Number with a unit",
  value: "Value of a field's type",
  timestamp: "Date and time",
  dates: "Date, or several days",
  timeOfDay: "Time of day",
  timeZone: "Time zone",
  pattern: "Pattern of events",
  unit: "Unit",
  term: "Term of the knowledge",
  classes: "Classes that events are tested for",
  constraints: "Class that events are held against",
  graphPattern: "Graph pattern in SPARQL",
  construct: "CONSTRUCT in SPARQL",
  background: "Knowledge that its queries see",
  newField: "Field of its output",
  area: "Area on the map",
  expression: "Formula",
  template: "Text with values in it",
  field: "Name of a field",
  key: "Fields that pair events",
  record: "Group of settings",
  secret: "Secret",
  configMap: "ConfigMap",
  volumeClaim: "Volume",
};

export const STRATEGIES = {
  keep: "The event, unchanged",
  append: "The event, with more fields",
  transform: "The event, with fields replaced",
  fixed: "A new event",
  custom: "A new event, with fields copied",
};

export const EMITS = {
  one: "One for each that comes in",
  atMostOne: "At most one for each",
  any: "Any number",
};
