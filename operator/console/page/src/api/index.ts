export * from "./health";
export * from "./hooks";
export * from "./http";
export * from "./live";
export type * from "./types";
