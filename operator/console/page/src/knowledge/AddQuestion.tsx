import { useMutation } from "@tanstack/react-query";
import { useState } from "react";
import { get, Problem, useApi } from "../api";
import { ProblemNote, Select, Stack } from "../ui";
import type { Details, Name, Proposal } from "./api";
import styles from "./Knowledge.module.css";
import { RANGE, type Question } from "./slots";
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
  const [id, setId] = useState("");
  /** Tells whether the user must say what its values are. */
  const pick = useMutation({
    async mutationFn({ id }: Name) {
      try {
        const { shape, ...term } = await get<Details>(api("knowledge/term", { id }));
        const isTold = term.referenceCount > 0 || term.facts.some((fact) => fact.property.id === RANGE);
        if (!shape || (shape.form === "text" && !isTold)) return true;
        onAdd(questionOf({ property: term, comment: term.comment, shape }));
        return false;
      } catch (error) {
        if (error instanceof Problem && error.status === 404) return true;
        throw error;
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
        value={id}
        onChange={setId}
        onPick={pick.mutate}
        allowNew
      />
      {id && pick.data && (
        <Select
          label="What kind of value is it?"
          options={FORMS}
          value={null}
          autoFocus
          onChange={(form) => onAdd({ property: id, label: pick.variables.label, shape: { form, kind: "instance" } })}
        />
      )}
      <ProblemNote problem={pick.error} />
    </Stack>
  );
}
