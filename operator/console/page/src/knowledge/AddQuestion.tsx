import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { get, Problem, useApi } from "../api";
import { ProblemNote, Select, Stack } from "../ui";
import type { Details, Proposal } from "./api";
import styles from "./Knowledge.module.css";
import type { Question } from "./slots";
import { TermPicker } from "./TermPicker";
import { FORMS } from "./ValueField";

export const questionOf = ({ property, comment, shape }: Omit<Proposal, "usual">): Question => ({
  property: property.id,
  label: property.label,
  description: comment || undefined,
  shape,
});

/** Adds a property to a form: one that the class has, any that is known, or a new one. */
export function AddQuestion({ proposed, onAdd }: { proposed: Question[]; onAdd: (question: Question) => void }) {
  const api = useApi();
  const [unknown, setUnknown] = useState("");
  const pick = useMutation({
    async mutationFn(id: string) {
      setUnknown("");
      try {
        const term = await get<Details>(api("knowledge/term", { id }));
        const isUnused =
          term.shape?.form === "text" &&
          !term.referenceCount &&
          !term.facts.some((it) => it.property.id === "rdfs:range");
        if (isUnused || !term.shape) setUnknown(id);
        else onAdd(questionOf({ property: term, comment: term.comment, shape: term.shape }));
      } catch (error) {
        if (!(error instanceof Problem && error.status === 404)) throw error;
        setUnknown(id);
      }
    },
  });
  return (
    <Stack gap={2} className={styles.adding}>
      {proposed.length > 0 && (
        <Select
          label="Add one of its class's properties"
          options={proposed.map(({ property, label, description }) => ({ id: property, label, description }))}
          value={null}
          onChange={(id) => proposed.filter((it) => it.property === id).forEach(onAdd)}
        />
      )}
      <TermPicker
        kind="property"
        label="Add a fact"
        placeholder="Search for a property, or name a new one…"
        value={unknown}
        onChange={(id) => (id ? pick.mutate(id) : setUnknown(""))}
        allowNew
      />
      {unknown && (
        <Select
          label="What kind of value is it?"
          options={FORMS}
          value={null}
          autoFocus
          onChange={(form) => {
            onAdd({ property: unknown, label: unknown, shape: { form, kind: "instance" } });
            setUnknown("");
          }}
        />
      )}
      <ProblemNote problem={pick.error} />
    </Stack>
  );
}
