import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { Button, Dialog, Note, ProblemNote, Select, Stack, TextField } from "../ui";
import { AddQuestion, questionOf } from "./AddQuestion";
import { useKnown, useProposals, type Details, type Name, type Overview } from "./api";
import { Changes } from "./Changes";
import { useDrafting } from "./drafts";
import styles from "./Knowledge.module.css";
import { QuestionField } from "./QuestionField";
import { SaveDrafts } from "./SaveDrafts";
import {
  changesOf,
  declaration,
  DESCRIPTION,
  isChanged,
  LABEL,
  NAME,
  QUANTITY,
  QUESTIONS,
  RANGE,
  slotsOf,
  TYPE,
  UNIT,
  USUAL_UNIT,
} from "./slots";
import type { Question, Slot } from "./slots";
import type { Seed } from "./TermView";
import { coin } from "./words";

interface Props {
  /** The term to edit; without one, the seed is made. */
  term?: Details;
  seed: Seed;
  overview: Overview;
  onClose: () => void;
  onSaved: (term: Omit<Name, "label">) => void;
}

export function TermForm({ term, seed: { kind, link }, overview, onClose, onSaved }: Props) {
  const graphs = overview.graphs.filter((graph) => graph.facts !== null);
  const sources = term?.facts.map((fact) => fact.source) ?? [];
  const [home, setHome] = useState(
    sources.find((source) => source.origin === "own")?.graph ??
      (graphs.find((graph) => !graph.documents.length) ?? graphs[0])?.name ??
      "",
  );
  const [slots, setSlots] = useState<Slot[]>(
    link ? [{ key: "seed", property: link.property, value: { form: "link", text: link.to } }] : slotsOf(term),
  );
  const [added, setAdded] = useState<Question[]>([]);
  const [typedId, setId] = useState<string>();
  const first = (property: string) => slots.find((it) => it.property === property && it.value.text)?.value.text;

  const id = term?.id ?? typedId ?? coin(first(LABEL) ?? "", kind, overview.prefix) ?? "";
  const namesake = useKnown(term ? "" : id);
  const ofClass = first(TYPE) ?? term?.facts.find((fact) => fact.property.id === TYPE)?.value.text;
  const proposals = useProposals(kind === "instance" ? ofClass : undefined).data ?? [];
  const proposed = proposals.map(questionOf);
  const stated = slots.flatMap(({ property, fact, value }) => {
    const own = {
      property,
      label: fact?.property.label ?? property,
      shape: { form: fact?.value.form ?? value.form, kind: fact?.target },
    };
    return kind !== "instance" && property === TYPE
      ? []
      : [[...proposed, ...added].find((it) => it.property === property) ?? own];
  });
  const questions = distinct([
    ...QUESTIONS[kind].flatMap((it) =>
      it.property === RANGE && (first(RANGE) === QUANTITY || first(UNIT)) ? [it, USUAL_UNIT] : [it],
    ),
    ...proposals.filter((it) => it.usual).map(questionOf),
    ...stated.filter((it) => !added.includes(it) && it.property !== DESCRIPTION.property),
    DESCRIPTION,
    ...added,
  ]).filter((it) => it.property !== LABEL);

  const { editTerm } = useDrafting();
  const changes = changesOf(term ? slots : [...declaration(kind), ...slots], home);
  const review = useMutation({
    mutationFn: () =>
      Promise.all([...changes].map(([graph, changes]) => editTerm(graph, { subject: id, kind, changes }))),
  });
  const isTaken =
    namesake &&
    (namesake.kind !== kind || namesake.source.origin === "imported" || namesake.comment || namesake.above.length > 0);
  const canReview = changes.size > 0 && id !== "" && !isTaken;
  const isForeign = term && ["imported", "builtIn"].includes(term.source.origin);
  const shared = { slots, facts: term?.facts ?? [], onChange: setSlots };

  if (review.data) {
    return (
      <SaveDrafts drafts={review.data} onCancel={review.reset} onSaved={() => onSaved({ id, kind })}>
        <Changes title={first(LABEL) ?? term?.label ?? id} slots={slots} questions={[NAME, ...questions]} />
      </SaveDrafts>
    );
  }
  const footer = (
    <>
      <Button onPress={onClose}>Cancel</Button>
      <Button variant="primary" isDisabled={!canReview} isPending={review.isPending} onPress={() => review.mutate()}>
        Review and save…
      </Button>
    </>
  );
  return (
    <Dialog
      title={term ? `${isForeign ? "Extend" : "Edit"} ${term.label}` : `New ${kind}`}
      onClose={onClose}
      hasChanges={slots.some(isChanged)}
      footer={footer}
    >
      <Stack gap={3}>
        {isForeign && <Note>What its vocabulary says cannot be changed. What you add is kept in your own graph.</Note>}
        <QuestionField question={NAME} autoFocus {...shared} />
        {!term && (
          <TextField
            label="Identifier"
            mono
            value={id}
            onChange={setId}
            description="Manifests refer to it by this. It stays when the name changes."
            error={isTaken ? `“${namesake.label}” has this identifier already.` : undefined}
          />
        )}
        {questions.map((question) => (
          <QuestionField
            key={question.property}
            question={question}
            autoFocus={question.property === added.at(-1)?.property}
            {...shared}
          />
        ))}
        <AddQuestion
          key={added.length}
          proposed={proposed.filter(({ property }) => !questions.some((it) => it.property === property))}
          onAdd={(question) => setAdded([...added, question])}
        />
        {graphs.length > 1 && (
          <Select
            label={term ? "Keep new facts in" : "Keep it in"}
            options={graphs.map(({ name, description }) => ({ id: name, label: name, description }))}
            value={home}
            onChange={setHome}
          />
        )}
      </Stack>
      {review.error && (
        <div className={styles.pinned}>
          <ProblemNote problem={review.error} />
        </div>
      )}
    </Dialog>
  );
}

const distinct = (questions: Question[]) =>
  questions.filter(({ property }, place) => questions.findIndex((it) => it.property === property) === place);
