import type { ElementSpec } from "../forms/description";
import { entriesOf, getIn, isMapping, textOf, type Mapping, type Value } from "../manifest/value";

function brief(value: Value | undefined): string {
  if (Array.isArray(value)) return value.map(brief).filter(Boolean).join(", ");
  if (!isMapping(value)) return typeof value === "boolean" ? "" : String(value ?? "");
  return brief(getIn(value, ["knowledge", "property"]) ?? value.name ?? value.field ?? value.allOf);
}

/** A step's settings in a few words, such as "oil > 80 °C", in the order of its element's description. */
export function summaryOf(step: Mapping, spec: ElementSpec | undefined): string {
  const described = [...(spec?.inputs ?? []).flatMap((input) => input.fields ?? []), ...(spec?.parameters ?? [])];
  const given = isMapping(step.with) ? entriesOf(step.with).map(([key]) => key) : [];
  const keys = new Set([...described.map(({ name }) => name), ...given]);
  const values = [...keys].map((key) => [key, brief(getIn(step, ["with", key]))] as const).filter(([, text]) => text);
  // A number says little without its name, unless it is compared.
  const words = values.map(([key, text], at) =>
    /^-?\d/.test(text) && !/^[<>=!]+$/.test(values[at - 1]?.[1] ?? "") ? `${key} ${text}` : text,
  );
  const condition = textOf(step.where);
  return [...words, ...(condition ? [`if ${condition}`] : [])].join(" · ").replace(/ · ([<>=!]+) · /g, " $1 ");
}
