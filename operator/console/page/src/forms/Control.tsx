// The control for each type of parameter.

import { TermPicker } from "../knowledge/TermPicker";
import type { Value } from "../manifest";
import { candidatesOf, PickOne, Ticks, type Candidate } from "./controls/picks";
import { Key, NO_INPUT, Secret } from "./controls/references";
import { Code, Duration, Pattern, PlainNumber, Text } from "./controls/texts";
import type { Parameter } from "./description";
import { choiceLabel } from "./labels";
import { QuantityField } from "./QuantityField";
import { isList } from "./shapes";
import { itemsOf, useOffered, useOffers, wordsOf, type ControlProps } from "./slots";
import { readNumber, readText, showText } from "./typing";
import { UnitPicker } from "./UnitPicker";

const YES_OR_NO: Candidate[] = [
  { value: true, label: "yes" },
  { value: false, label: "no" },
];
const ZONES = [...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((it) => ({ value: it, label: it }));
/** Texts of these names are programs. */
const PROGRAMS = ["query", "statement"];

export function Control({ parameter, ...props }: ControlProps & { parameter: Parameter }) {
  const { element, inputs } = useOffers();
  const offered = useOffered(props.path);
  // An `input` that is none of the element's is a pattern, whose match has other fields.
  const input = parameter.input ? element?.inputs?.findIndex(({ name }) => name === parameter.input) : 0;
  const fields = inputs[input ?? 0];
  const [text, words] = [showText(isList(parameter) ? undefined : props.value), wordsOf(props)];

  const pick = (candidates: Candidate[], noun?: string, empty?: string) => {
    const implied: Value[] = offered.implied ?? itemsOf(parameter.default);
    const shared = { ...props, candidates, noun, empty };
    if (isList(parameter)) return <Ticks {...shared} implied={implied} keepsEmpty={parameter.optional} />;
    return <PickOne {...shared} placeholder={offered.implied?.[0] ?? props.placeholder} />;
  };

  const choices = parameter.oneOf ?? parameter.anyOf;
  if (choices) return pick(choices.map((value) => ({ value, label: choiceLabel(value, choices) })));
  if (parameter.instanceOf) {
    const classes = candidatesOf(parameter.many ? offered.classes : []);
    const every = classes.map(({ value, label }) => ({ value: { allOf: value }, label: `Every ${label}` }));
    const empty = "The knowledge has nothing that would do. Add it on the Knowledge page.";
    return pick([...candidatesOf(offered.instances), ...every], "instance", empty);
  }

  const kind = element?.outputs?.some((it) => it.eventType === `{${parameter.name}}`) ? "class" : "property";
  const type = parameter.type === "value" ? offered.type : parameter.type;
  switch (type) {
    case "field":
      return pick(candidatesOf(offered.fields), "field", offered.fields ? "No field fits." : NO_INPUT);
    case "boolean":
      return pick(YES_OR_NO);
    case "timeZone":
      return pick(ZONES);
    case "integer":
    case "float":
    case "quantity": {
      const given = offered.like ?? parameter.units ?? (parameter.unit?.includes("{") ? [] : itemsOf(parameter.unit));
      const like = given.map(String);
      // While its field is not chosen, any unit may be right.
      const isOpen = parameter.unitOf !== undefined && offered.type === undefined;
      if (!like.length && !isOpen && !parameter.relative) return <PlainNumber {...props} />;
      const units = parameter.relative && like.length ? [...like, "%"] : like;
      return <QuantityField {...words} like={units} value={text} onChange={(it) => props.onChange(readNumber(it))} />;
    }
    case "duration":
    case "window":
      return <Duration {...props} takesEvents={type === "window"} />;
    case "unit":
      return <UnitPicker {...words} like={offered.like} value={text} onChange={(it) => props.onChange(readText(it))} />;
    case "term":
      return (
        <TermPicker {...words} kind={kind} allowNew value={text} onChange={(it) => props.onChange(readText(it))} />
      );
    case "classes":
    case "constraints":
      return <TermPicker {...words} kind="class" value={text} onChange={(it) => props.onChange(readText(it))} />;
    case "expression":
    case "template":
      return <Code {...props} fields={fields} isTemplate={type === "template"} />;
    case "secret":
      return <Secret {...props} />;
    case "key":
      return <Key {...props} />;
    case "pattern":
      return <Pattern {...props} />;
    case "graphPattern":
    case "construct":
      return <Text {...props} multiline />;
    case "area":
      return <Text {...props} multiline placeholder="POLYGON((8.40 49.00, 8.41 49.00, 8.41 49.01, 8.40 49.00))" />;
    case "timestamp":
      return <Text {...props} placeholder={props.placeholder ?? "2024-04-01 06:00"} />;
    case "dates":
      return <Text {...props} placeholder={props.placeholder ?? "12-24 to 01-02"} />;
    case "timeOfDay":
      return <Text {...props} placeholder={props.placeholder ?? "06:00"} />;
    default: {
      const placeholder = props.placeholder ?? parameter.schemes?.slice(-1).map((scheme) => `${scheme}://…`)[0];
      return <Text {...props} placeholder={placeholder} multiline={PROGRAMS.includes(parameter.name)} />;
    }
  }
}
