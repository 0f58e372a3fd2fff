import { useQuery, useQueryClient, type UseQueryOptions } from "@tanstack/react-query";
import { createContext, useCallback, useContext } from "react";
import { useParams } from "react-router";
import { get, type Problem } from "./http";
import type { Kind, Resource, Rights, Session, StoredResource } from "./types";

export const SessionContext = createContext<Session | null>(null);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("useSession needs a SessionContext.");
  return session;
}

export function useNamespace(): string {
  const session = useSession();
  return useParams().namespace ?? session.namespace;
}

export type Params = Record<string, string | number | boolean | null | undefined>;

/** Makes the address of one of the namespace's routes on the server. */
export function useApi() {
  const namespace = useNamespace();
  return useCallback(
    (path: string, params: Params = {}) => {
      const given = Object.entries(params).flatMap(([key, value]) => (value == null ? [] : [[key, String(value)]]));
      const query = given.length ? `?${new URLSearchParams(given)}` : "";
      return `/api/namespaces/${encodeURIComponent(namespace)}/${path}${query}`;
    },
    [namespace],
  );
}

/** Makes the address of one of the namespace's pages. */
export function usePath() {
  const namespace = useNamespace();
  return useCallback((path: string) => `/${encodeURIComponent(namespace)}/${path}`, [namespace]);
}

type GetOptions<T> = { params?: Params } & Pick<
  UseQueryOptions<T, Problem>,
  "enabled" | "refetchInterval" | "staleTime" | "gcTime" | "placeholderData" | "refetchOnWindowFocus"
>;

export function useGet<T>(path: string, { params, ...options }: GetOptions<T> = {}) {
  const api = useApi();
  return useQuery<T, Problem>({
    queryKey: [useNamespace(), path, params],
    queryFn: ({ signal }) => get<T>(api(path, params), signal),
    ...options,
  });
}

export function useResources<Spec = Record<string, unknown>>(kind: Kind, options?: GetOptions<Resource<Spec>[]>) {
  return useGet<Resource<Spec>[]>(`resources/${kind}`, { refetchInterval: 3000, ...options });
}

/** Kept only while it is shown, so that an editor never opens on an old version. */
export function useResource<Spec = Record<string, unknown>>(
  kind: Kind,
  name: string | undefined,
  options?: GetOptions<StoredResource<Spec>>,
) {
  const path = `resources/${kind}/${encodeURIComponent(name ?? "")}`;
  return useGet<StoredResource<Spec>>(path, { enabled: name !== undefined, gcTime: 0, ...options });
}

const NO_RIGHTS: Rights = {
  write: {
    KnowledgeGraph: false,
    Broker: false,
    ClusterPipelineElement: false,
    PipelineElement: false,
    EventStream: false,
    Pipeline: false,
    ConfigMap: false,
  },
  watch: false,
  repair: false,
};

/** What to offer the user. The server decides again at every request. */
export function useRights(): Rights {
  return useGet<Rights>("rights", { staleTime: 60_000 }).data ?? NO_RIGHTS;
}

/** Fetches again all that is shown of the namespace, as after a write. */
export function useRefresh() {
  const client = useQueryClient();
  const namespace = useNamespace();
  return useCallback(() => client.invalidateQueries({ queryKey: [namespace] }), [client, namespace]);
}
