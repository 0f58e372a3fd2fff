import { useGet } from "../api";

export interface UnitChoice {
  /** As a manifest has it. */
  id: string;
  name: string;
  /** "a temperature". */
  measures: string;
}

/** The everyday units that convert to one of `like`; without any, all of them. */
export function useUnits(like: string[] = []): UnitChoice[] {
  return useGet<UnitChoice[]>("units", { params: { like: like.join(" ") }, staleTime: Infinity }).data ?? [];
}
