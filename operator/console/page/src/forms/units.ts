import { keepPreviousData } from "@tanstack/react-query";

import { useGet } from "../api";

export interface UnitChoice {
  /** As a manifest has it. */
  id: string;
  name: string;
  /** "a temperature". */
  measures: string;
  /** The place in `like` of the unit of which this is a spelling. */
  same?: number;
}

/** The everyday units that convert to one of `like`; without any, all of them. */
export function useUnits(like: readonly string[] = []): UnitChoice[] {
  const options = { params: { like: like.join(" ") }, staleTime: Infinity, placeholderData: keepPreviousData };
  return useGet<UnitChoice[]>("units", options).data ?? [];
}
