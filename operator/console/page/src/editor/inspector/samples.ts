// The events on which previews run, where the server has none of its own.

import { useQueries } from "@tanstack/react-query";
import { useSyncExternalStore } from "react";

import { post, useApi, useNamespace, useSession } from "../../api";
import type { Sample } from "../planning";

/** Of one sample, and of all that go with one request. */
export const LARGEST_SAMPLE = 1 << 20;
const LARGEST_REQUEST = 1.5 * LARGEST_SAMPLE;

/** What the user gave, by `NAMESPACE STREAM`. It lasts until the page is left. */
let given: ReadonlyMap<string, Sample> = new Map();
const listeners = new Set<() => void>();

function subscribe(listener: () => void) {
  listeners.add(listener);
  return () => void listeners.delete(listener);
}

/** The first lines that fit. */
export const cut = (text: string, length: number) =>
  text.length > length ? text.slice(0, text.lastIndexOf("\n", length) + 1) : text;

export function useSamples(streams: string[]) {
  const [namespace, api, isCluster] = [useNamespace(), useApi(), useSession().mode === "cluster"];
  const all = useSyncExternalStore(subscribe, () => given);
  const own = (stream: string) => all.get(`${namespace} ${stream}`);
  const recent = useQueries({
    queries: streams.map((stream) => {
      const [name = "", home = namespace] = stream.split("/").reverse();
      const path = `streams/${encodeURIComponent(name)}/recent`;
      const url = home === namespace ? api(path) : `/api/namespaces/${encodeURIComponent(home)}/${path}`;
      return {
        queryKey: ["recent", home, name],
        queryFn: ({ signal }: { signal: AbortSignal }) => post<Sample>(url, {}, signal),
        enabled: isCluster && !own(stream),
        staleTime: Infinity,
        retry: false,
        retryOnMount: false,
      };
    }),
  });

  const samples: Record<string, Sample> = {};
  streams.forEach((stream, at) => {
    const sample = own(stream) ?? recent[at]?.data;
    if (sample?.text) samples[stream] = { ...sample, text: cut(sample.text, LARGEST_REQUEST / streams.length) };
  });
  const give = (stream: string, sample: Sample | undefined) => {
    const next = new Map(given);
    if (sample) next.set(`${namespace} ${stream}`, sample);
    else next.delete(`${namespace} ${stream}`);
    given = next;
    listeners.forEach((listener) => listener());
  };
  const about = (stream: string) => ({
    isGiven: own(stream) !== undefined,
    recent: isCluster ? recent[streams.indexOf(stream)] : undefined,
  });
  return { samples, give, about };
}
