import { Lock } from "lucide-react";
import { useState } from "react";
import { useLocation, useParams, useSearchParams } from "react-router";

import { useGet, useNamespace, usePath, useResource, useResources, useSession } from "../api";
import type { Rights, StoredResource } from "../api";
import { getIn, textOf, toYaml } from "../manifest";
import { Empty, Loading, Page, PageHeader, ProblemNote } from "../ui";
import { freeName, nameFor } from "./edits";
import { createHistory } from "./history";
import { useCatalog, type Catalog } from "./planning";
import { Workbench } from "./Workbench";

export default function EditorPage() {
  const { name } = useParams();
  const path = usePath();
  const catalog = useCatalog();
  const rights = useGet<Rights>("rights", { staleTime: 60_000 });
  const stored = useResource("Pipeline", name);
  const others = useResources("Pipeline", { enabled: name === undefined, refetchInterval: false });
  const missing = [catalog, rights, name === undefined ? others : stored].filter(({ data }) => !data);
  const failed = missing.find(({ error }) => error);
  const mayWrite = !!rights.data?.write.Pipeline;

  if (catalog.data && missing.length === 0 && (mayWrite || name !== undefined)) {
    const taken = others.data?.map((it) => it.name) ?? [];
    return (
      <Page fill>
        <Opened key={name} catalog={catalog.data} stored={stored.data} taken={taken} mayWrite={mayWrite} />
      </Page>
    );
  }
  return (
    <Page fill>
      <PageHeader title={name ?? "New pipeline"} back={{ href: path("pipelines"), label: "Pipelines" }} />
      {failed ? (
        <ProblemNote problem={failed.error} onRetry={failed.refetch} />
      ) : missing.length > 0 ? (
        <Loading />
      ) : (
        <Empty icon={Lock} title="You may look at pipelines here, but not create them">
          Ask your administrator for the role penstock-author in this namespace.
        </Empty>
      )}
    </Page>
  );
}

interface Props {
  catalog: Catalog;
  stored?: StoredResource;
  /** The names of the pipelines that there are. */
  taken: string[];
  mayWrite: boolean;
}

function blank(name: string, stream: string | null) {
  const steps = stream ? [{ name: nameFor({}, { stream }), stream }] : [];
  return {
    yaml: toYaml({ apiVersion: "penstock.dev/v1alpha1", kind: "Pipeline", metadata: { name }, spec: { steps } }),
  };
}

function Opened({ catalog, stored, taken, mayWrite }: Props) {
  const { place, user } = useSession();
  const namespace = useNamespace();
  const stream = useSearchParams()[0].get("stream");
  // A pipeline that was found for a goal.
  const proposed = textOf(getIn(useLocation().state, ["yaml"]));
  const [fresh] = useState(() => (proposed ? { yaml: proposed } : blank(freeName("new-pipeline", taken), stream)));
  const original = stored ? { yaml: stored.yaml, version: stored.version } : fresh;
  const id = JSON.stringify([place, user, namespace, stored?.name ?? [proposed ?? stream]]);
  const [history] = useState(() => createHistory(id, original));
  return <Workbench history={history} catalog={catalog} stored={stored} original={original} mayWrite={mayWrite} />;
}
