import type { ReactNode } from "react";
import { useParams } from "react-router";

import { useResource, type Kind, type StoredResource } from "../../api";
import { Loaded, Page, PageHeader } from "../../ui";

interface Props {
  kind: Kind;
  children: (stored: StoredResource | undefined, key: string) => ReactNode;
}

/** A page for the resource that the address names, or for a new one if it names none. */
export function Opened({ kind, children }: Props) {
  const { namespace, name } = useParams();
  const query = useResource(kind, name, { staleTime: Infinity });
  const key = `${namespace}/${name ?? ""}`;
  if (name === undefined || query.data) return <Page>{children(query.data, key)}</Page>;
  return (
    <Page>
      <PageHeader title={name} />
      <Loaded query={query}>{() => null}</Loaded>
    </Page>
  );
}
