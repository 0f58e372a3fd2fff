// A stream's sample: what is inferred from it, and how the draft reads it.

import { useMutation } from "@tanstack/react-query";
import { useEffect, useEffectEvent, useState } from "react";

import { post, useApi, useSession, type StoredResource } from "../../api";
import { equal, getIn, read } from "../../manifest";
import { useAnswer, type Decoded, type Inferred } from "../api";
import type { Draft } from "../form/draft";
import { adopted, isBlank } from "./adopt";
import { FIELDS } from "./fields";
import { useFolderSamples } from "./keeping";
import type { Sampled } from "./sample";
import { useSampler } from "./SampleSources";

export function useSampling(form: Draft, stored: StoredResource | undefined) {
  const api = useApi();
  const [sample, setSample] = useState<Sampled>();
  const [guessed, setGuessed] = useState<Inferred>();

  function adopt(inferred: Inferred) {
    form.setText(adopted(form.text, inferred, sample?.upload.kind === "recent"));
    setGuessed(inferred);
  }
  const inferring = useMutation({
    mutationFn: ({ upload }: Sampled) => post<Inferred>(api("describe/infer"), upload),
    onSuccess(inferred, from) {
      // Fields that somebody has worked on are never replaced unasked.
      const isUntouched = isBlank(form.text) || (guessed && equal(guessed.spec.fields, getIn(read(form.text), FIELDS)));
      if (from === sample && isUntouched) adopt(inferred);
    },
  });
  function take(next: Sampled) {
    setSample(next);
    inferring.mutate(next);
  }
  const sampler = useSampler(take);

  const own = useFolderSamples().find(({ stream }) => stream === stored?.name)?.path;
  const awaitsTopic = useSession().mode === "cluster" && stored && isBlank(stored.yaml) ? stored.name : undefined;
  const begin = useEffectEvent(() => {
    if (!sample && own) sampler.ofFolder(own);
    if (!sample && awaitsTopic) sampler.ofCluster(awaitsTopic);
  });
  useEffect(() => begin(), [own, awaitsTopic]);

  const asked = sample && form.sound && !isBlank(form.sound) ? { yaml: form.sound, sample: sample.upload } : undefined;
  const inferred = inferring.data;
  return {
    sample,
    sampler,
    take,
    inferred,
    problem: inferring.error,
    isPending: sampler.isPending || inferring.isPending,
    hasGuessed: guessed !== undefined,
    guesses: guessed?.guesses,
    /** Present while the draft was not made from this sample. */
    startOver: inferred && inferred !== guessed ? () => adopt(inferred) : undefined,
    decoded: useAnswer<Decoded>("describe/decode", asked, `${sample?.id} ${form.sound}`),
  };
}

export type Sampling = ReturnType<typeof useSampling>;
