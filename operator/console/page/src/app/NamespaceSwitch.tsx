import { Boxes, ChevronsUpDown } from "lucide-react";
import { useState } from "react";
import { Button as PlainButton, Form } from "react-aria-components";
import { useNavigate } from "react-router";
import { useNamespace, useSession } from "../api";
import { Button, Dialog, Stack, TextField } from "../ui";
import styles from "./Sidebar.module.css";

const NAME = /^[a-z0-9]([a-z0-9-]{0,61}[a-z0-9])?$/;

/** A name can also be typed: many who may use a namespace may not list them. */
function Chooser({ onChoose, onClose }: { onChoose: (namespace: string) => void; onClose: () => void }) {
  const { namespaces } = useSession();
  const [typed, setTyped] = useState("");
  const matches = namespaces.filter((name) => name.includes(typed));
  const offered = NAME.test(typed) ? [...new Set([...matches, typed])] : matches;
  const first = matches.includes(typed) ? typed : offered[0];
  return (
    <Dialog title="Switch namespace" size="small" onClose={onClose}>
      <Form
        onSubmit={(event) => {
          event.preventDefault();
          if (first) onChoose(first);
        }}
      >
        <TextField
          label="Namespace"
          autoFocus
          placeholder="Search, or type a name"
          value={typed}
          onChange={(text) => setTyped(text.trim().toLowerCase())}
          description="A namespace holds the pipelines and streams of one team or site."
          error={typed && !first ? "A name is made of letters, digits and hyphens." : undefined}
        />
      </Form>
      <Stack gap={1}>
        {offered.slice(0, 100).map((name) => (
          <Button key={name} variant="quiet" icon={Boxes} className={styles.choice} onPress={() => onChoose(name)}>
            {matches.includes(name) ? name : `Go to “${name}”`}
          </Button>
        ))}
      </Stack>
    </Dialog>
  );
}

export function NamespaceSwitch({ section }: { section: string }) {
  const { mode, namespaces } = useSession();
  const namespace = useNamespace();
  const navigate = useNavigate();
  const [isOpen, setOpen] = useState(false);
  if (mode === "folder" && namespaces.every((name) => name === namespace)) return null;

  const choose = (name: string) => {
    setOpen(false);
    void navigate(`/${name}/${section}`);
  };
  return (
    <>
      <PlainButton className={styles.namespace} onPress={() => setOpen(true)}>
        <Boxes size={18} />
        <span className={styles.words}>
          <small>Namespace</small> {namespace}
        </span>
        <ChevronsUpDown size={14} />
      </PlainButton>
      {isOpen && <Chooser onChoose={choose} onClose={() => setOpen(false)} />}
    </>
  );
}
