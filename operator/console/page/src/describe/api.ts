// What the description editor asks the server.

import { keepPreviousData, useQuery } from "@tanstack/react-query";

import { post, useApi, type Diagnostic, type Json, type Manifest } from "../api";
import type { Sample } from "../editor/planning";
import type { Mapping } from "../manifest";

/** How much of a file's start the server takes. */
export const SAMPLE_BYTES = 2560 * 1024;
export const LARGEST_KEPT = 32 * 1024 * 1024;
export const LARGEST_DESCRIPTION = 1024 * 1024;

/** What a user says about a file that does not show it. */
export interface Reading {
  format?: string;
  separator?: string;
  decimal?: string;
  encoding?: string;
  noHeader?: boolean;
}

export type Upload = { kind: "file"; name: string; base64: string; reading: Reading } | ({ kind: "recent" } & Sample);

export interface Column {
  examples: string[];
  missing: number;
  min: number | null;
  max: number | null;
  curve: number[];
}

export interface Inferred {
  name: string;
  spec: Mapping;
  events: number;
  notes: string[];
  /** These two go by the fields' full names. */
  guesses: Record<string, string>;
  columns: Record<string, Column>;
}

export interface Decoded {
  events: Record<string, Json>[];
  read: number;
  refusals: { line: number | null; message: string }[];
  refused: number;
  outOfRange: number;
  notes: string[];
  columns: Record<string, Column>;
}

export interface FolderSample {
  path: string;
  /** The stream whose previews it serves, if there is one of that name. */
  stream: string | null;
}

export interface Scaffolds {
  sdks: { name: string; test: string }[];
  /** Penstock's sources, if the console runs beside them. */
  checkout: string | null;
}

export interface Imported {
  items: { yaml: string; manifest: Manifest }[];
  warnings: string[];
}

/** An answer that stays while the next is on its way. `key` stands for the body, which may be large. */
export function useAnswer<T>(path: string, body: object | undefined, key: string) {
  const url = useApi()(path);
  return useQuery({
    queryKey: [url, key, body === undefined],
    queryFn: async ({ signal }) => ({ ...(await post<T>(url, body, signal)), about: key }),
    enabled: body !== undefined,
    placeholderData: body && keepPreviousData,
    gcTime: 0,
    retry: false,
    refetchOnWindowFocus: false,
  });
}

export const useCheck = (yaml: string) => useAnswer<{ diagnostics: Diagnostic[] }>("check", { yaml }, yaml);
