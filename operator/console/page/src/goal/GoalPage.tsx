import { useQuery } from "@tanstack/react-query";
import { Search } from "lucide-react";
import { useState } from "react";
import { useSearchParams } from "react-router";

import { usePath } from "../api";
import { useCatalog, useQuestion } from "../editor/planning";
import { Button, Card, Loading, Page, PageHeader, ProblemNote, Row, Select, Stack, TextField } from "../ui";
import { Found, type Findings } from "./Found";
import styles from "./goal.module.css";
import { clausesOf } from "./clauses";

const HINT = (
  <>
    Such as <code>temperature in °F, accuracy &lt;= 1 K, frequency &gt;= 1 Hz, sink dashboard</code>. Put commas between
    the parts.
  </>
);

export default function GoalPage() {
  const path = usePath();
  // In the address, so that the way back from the editor leads to the same results.
  const [params, setParams] = useSearchParams();
  const asked = params.get("goal");
  const [text, setText] = useState(asked ?? "");
  const catalog = useCatalog().data;
  const answer = useQuery(useQuestion<Findings>("drafts/goal", asked ? { goal: asked } : undefined));
  const add = (clause: string) => setText([text.trim().replace(/,$/, ""), clause].filter(Boolean).join(", "));

  return (
    <Page>
      <PageHeader
        title="Start from a goal"
        description="Say what you want, and Penstock looks for the streams and steps that give it."
        back={{ href: path("pipelines"), label: "Pipelines" }}
      />
      <Card>
        <form
          onSubmit={(event) => {
            event.preventDefault();
            if (text.trim() !== asked) setParams({ goal: text.trim() }, { replace: true });
            else if (asked) void answer.refetch();
          }}
        >
          <Stack gap={3}>
            <TextField label="What do you want?" description={HINT} value={text} onChange={setText} />
            <Row wrap align="end" gap={3}>
              {Object.entries(clausesOf(catalog)).map(([label, options]) => (
                <Select key={label} className={styles.picker} {...{ label, options }} value={null} onChange={add} />
              ))}
              <Button type="submit" variant="primary" icon={Search}>
                Find pipelines
              </Button>
            </Row>
          </Stack>
        </form>
      </Card>
      <ProblemNote problem={answer.error} />
      {answer.isLoading && <Loading label="Searching…" />}
      <Found findings={answer.data} catalog={catalog} />
    </Page>
  );
}
