import { useState } from "react";

import { usePath, useSession, type StoredResource } from "../api";
import { Button, Card, Note, PageHeader, Stack } from "../ui";
import { Term, Text, Typed } from "./form/controls";
import { Describer } from "./form/Describer";
import { DraftContext, useDraftOf } from "./form/draft";
import { Grid, Hint, More } from "./form/layout";
import { Opened } from "./form/Opened";
import { BLANK } from "./stream/adopt";
import { DecodedCard, SampleVerdict } from "./stream/Decoded";
import { FieldsCard } from "./stream/FieldsCard";
import { useKeeping } from "./stream/keeping";
import { SampleCard } from "./stream/SampleCard";
import { TimeCard } from "./stream/TimeCard";
import { useSampling } from "./stream/useSampling";
import { Where } from "./stream/Where";

export default function StreamPage() {
  return <Opened kind="EventStream">{(stored, key) => <StreamForm key={key} opened={stored} />}</Opened>;
}

function StreamForm({ opened }: { opened?: StoredResource }) {
  const path = usePath();
  const isCluster = useSession().mode === "cluster";
  // An edit stays one of the version that it began with, so that the server notices another's.
  const [stored] = useState(opened);
  const form = useDraftOf("EventStream", stored?.yaml ?? BLANK);
  const sampling = useSampling(form, stored);
  const keeping = useKeeping(form.name, sampling.sample);
  const [isByHand, setByHand] = useState(false);
  const back = { href: path("streams"), label: "Streams" };

  if (!stored && !isByHand && !sampling.hasGuessed) {
    return (
      <DraftContext value={form}>
        <PageHeader
          title="Describe a stream"
          back={back}
          description="Show Penstock a few events. It works out their fields, and you add what they mean."
        />
        <SampleCard sampling={sampling} />
        <div>
          <Button onPress={() => setByHand(true)}>I have no sample</Button>
        </div>
      </DraftContext>
    );
  }
  return (
    <DraftContext value={form}>
      <Describer
        title={stored ? `Describe ${stored.name}` : "Describe a stream"}
        back={back}
        stored={stored}
        next={path(`streams/${encodeURIComponent(form.name)}`)}
        aside={form.sound && <SampleVerdict sampling={sampling} />}
        saving={keeping.control}
        onSaved={keeping.keep}
      >
        {form.at(["spec", "export"]) && <Note tone="warning">A pipeline writes this stream. Change it there.</Note>}
        <SampleCard sampling={sampling} stream={stored?.name} isStarted />
        <FieldsCard inferred={sampling.inferred} columns={sampling.decoded.data?.columns} guesses={sampling.guesses} />
        <TimeCard />
        <Card title="4. Where it is read">
          <Where />
        </Card>
        <Card title="5. Name">
          <Stack gap={3}>
            <Grid>
              {!stored && <Text at={["metadata", "name"]} label="Stream's name" mono isRequired />}
              <Text at={["spec", "title"]} label="Title" placeholder="Pumps of hall 2" />
              <Term at={["spec", "observes"]} label="What it observes" kind="instance" />
              <Term at={["spec", "eventType"]} label="Kind of event" kind="class" />
            </Grid>
            <Text at={["spec", "description"]} label="Description" multiline />
            {isCluster && (
              <More label="Share it">
                <Hint>Pipelines of other namespaces may read it only if they are named here.</Hint>
                <Typed at={["spec", "readers"]} label="Namespaces, with commas between them" many isText />
              </More>
            )}
          </Stack>
        </Card>
        {form.sound && <DecodedCard sampling={sampling} />}
      </Describer>
    </DraftContext>
  );
}
