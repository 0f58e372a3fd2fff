export { drawingOf, exportId, type Drawing, type DrawnStep, type Link } from "./drawing";
export { agentKind, KINDS, type AgentKind } from "./kinds";
export type { Point } from "./layout";
export { Pictogram } from "./Pictogram";
export { PipelineGraph, type Pin, type Selection } from "./PipelineGraph";
export { spotAt, type Spot } from "./spots";
export type { Mark } from "./StepCard";
