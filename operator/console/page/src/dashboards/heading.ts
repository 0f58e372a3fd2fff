/** What a `dashboard` step says of itself. */

export type Kind = "line" | "gauge" | "value" | "table" | "bar" | "map" | "heatmap";

export interface Field {
  name: string;
  type: string;
  description: string | null;
  /** Its symbol. */
  unit: string | null;
  range: { min?: number; max?: number } | null;
}

/** As a manifest has it, but for what only a person would add. */
export type Choice = {
  type: Kind;
  field?: string;
  fields?: string[];
  latitude?: string;
  longitude?: string;
};

export type Bound = number | { field: string; factor: number; offset: number } | null;

export interface Widget extends Choice {
  title?: string;
  min: Bound;
  max: Bound;
  /** What to multiply a map's latitudes and longitudes by. */
  degrees?: [number, number];
}

export interface Heading {
  version: number;
  title: string | null;
  key: string[];
  /** In milliseconds, as all times are. */
  history: number;
  /** Of one stretch of the history. */
  width: number;
  members: number;
  fields: Field[];
  widgets: Widget[];
  proposals: { widget: Choice; shown: boolean }[];
}
