// What an unquoted word means to kubectl, which reads YAML 1.1, and so which texts need quotes.

export type Scalar = null | boolean | number | bigint | string;

const NULL = /^(|~|null|Null|NULL)$/;
const TRUE = /^(y|Y|yes|Yes|YES|on|On|ON|true|True|TRUE)$/;
const FALSE = /^(n|N|no|No|NO|off|Off|OFF|false|False|FALSE)$/;
const INTEGER = /^([-+]?)(0x[\da-f]+|0o[0-7]+|0b[01]+|\d+)$/i;
const FLOAT = /^[-+]?(\d+(\.\d*)?|\.\d+)(e[-+]?\d+)?$/i;

export function resolve(word: string): Scalar {
  if (NULL.test(word)) return null;
  if (TRUE.test(word) || FALSE.test(word)) return TRUE.test(word);
  const digits = /^[-+.\d]/.test(word) ? word.replaceAll("_", "") : "";
  const [, sign, magnitude] = INTEGER.exec(digits) ?? [];
  if (magnitude === undefined) return FLOAT.test(digits) ? Number(digits) : word;
  const integer = BigInt(magnitude.replace(/^0(?=[0-7]+$)/, "0o")) * (sign === "-" ? -1n : 1n);
  return Number.isSafeInteger(Number(integer)) ? Number(integer) : integer;
}

/** Times, dates and the like, which some readers of YAML 1.1 do not leave as text. */
const AMBIGUOUS = /^([-+]?\d[\d_]*(:[\d_.]+)+$|\d{4}-\d\d?-\d\d?|[-+]?\.(inf|nan)$|=$|<<$|\.\.\.)/i;
const SYNTAX = /^[\s\-?:,[\]{}#&*!|>'"%@`]|[\s:]$|:\s|\s#/;
const FLOW_SYNTAX = /[,[\]{}?]/;
export const UNPRINTABLE = /[\p{Cc}\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;

export const doubleQuoted = (text: string) =>
  JSON.stringify(text).replace(
    new RegExp(UNPRINTABLE, "gu"),
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );

/** A scalar on one line. `inFlow` says that it stands between brackets. */
export function spell(value: Scalar, inFlow: boolean): string {
  // YAML 1.1 wants a point in a number with an exponent.
  if (typeof value !== "string") return String(value).replace(/^(-?\d)e/, "$1.0e");
  if (UNPRINTABLE.test(value)) return doubleQuoted(value);
  const syntax = SYNTAX.test(value.replace(/^-(?=\d)/, "")) || (inFlow && FLOW_SYNTAX.test(value));
  if (!syntax && resolve(value) === value && !AMBIGUOUS.test(value)) return value;
  return /["\\]/.test(value) && !value.includes("'") ? `'${value}'` : doubleQuoted(value);
}
