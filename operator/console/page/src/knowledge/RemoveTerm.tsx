import { useQuery } from "@tanstack/react-query";
import { useNamespace } from "../api";
import { counted, Dialog, Loaded, Note } from "../ui";
import type { Details } from "./api";
import { useDrafting } from "./drafts";
import { SaveDrafts } from "./SaveDrafts";

interface Props {
  term: Details;
  onClose: () => void;
  onRemoved: () => void;
}

export function RemoveTerm({ term: { id, kind, label, facts, referenceCount }, onClose, onRemoved }: Props) {
  const { editTerm } = useDrafting();
  const own = facts.flatMap(({ source }) => (source.origin === "own" ? [source.graph] : []));
  const drafts = useQuery({
    queryKey: ["removal", useNamespace(), id],
    queryFn: () => Promise.all([...new Set(own)].map((graph) => editTerm(graph, { subject: id, kind, forget: true }))),
    gcTime: 0,
    staleTime: Infinity,
  });
  if (!drafts.data) {
    return (
      <Dialog title={`Remove ${label}`} size="small" onClose={onClose}>
        <Loaded query={drafts}>{() => null}</Loaded>
      </Dialog>
    );
  }
  return (
    <SaveDrafts drafts={drafts.data} onCancel={onClose} onSaved={onRemoved}>
      <Note tone="warning" title={`This removes ${counted(own.length, "fact")} about ${label}.`}>
        {(referenceCount > 0 || kind !== "instance") && "Facts of others that refer to it stay as they are."}
      </Note>
    </SaveDrafts>
  );
}
