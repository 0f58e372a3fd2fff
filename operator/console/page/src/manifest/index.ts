export { MAX_LENGTH, parse, type Flaw } from "./parse";
export * from "./text";
export * from "./value";
export { inline, toYaml } from "./write";
