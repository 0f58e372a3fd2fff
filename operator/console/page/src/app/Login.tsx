import { useMutation, useQuery } from "@tanstack/react-query";
import { KeyRound, LogIn } from "lucide-react";
import { useEffect, useState, type ReactNode } from "react";
import { Form } from "react-aria-components";
import { get, post, type Session } from "../api";
import { connection } from "../api/connection";
import { Button, Dialog, ProblemNote, Stack, TextField, useTitle } from "../ui";
import styles from "./Login.module.css";

type Ways = NonNullable<Session["login"]>;

/** The frame of what is shown before the console itself. */
export function Door({ title, children }: { title: string; children: ReactNode }) {
  useTitle(title);
  return (
    <main className={styles.door}>
      <div className={styles.brand}>
        <p className={styles.name}>
          <img src="/icon.svg" alt="" width={36} height={36} /> Penstock
        </p>
        <svg className={styles.flow} viewBox="0 0 600 360" preserveAspectRatio="none" aria-hidden>
          {Array.from({ length: 9 }, (_, line) => (
            <path
              key={line}
              d={`M0 ${20 + line * 20}h${190 - line * 11}c150 0 130 160 280 160H600`}
              opacity={1 - line / 10}
            />
          ))}
        </svg>
        <p className={styles.motto}>Draw a pipeline, watch it live, commit it to Git.</p>
      </div>
      <div className={styles.form}>
        <h1>{title}</h1>
        {children}
      </div>
    </main>
  );
}

function LoginForm({ ways, onDone, onOidc }: { ways: Ways; onDone: () => void; onOidc: () => void }) {
  const [token, setToken] = useState("");
  const login = useMutation({ mutationFn: () => post("/api/login", { token: token.trim() }), onSuccess: onDone });
  return (
    <Stack gap={5}>
      {ways.oidc && (
        <Button variant="primary" icon={LogIn} onPress={onOidc}>
          Log in with your company account
        </Button>
      )}
      {ways.oidc && ways.token && <p className={styles.or}>or</p>}
      {ways.token && (
        <Form
          onSubmit={(event) => {
            event.preventDefault();
            login.mutate();
          }}
        >
          <Stack>
            <TextField
              label="Access token"
              type="password"
              autoFocus={!ways.oidc}
              value={token}
              onChange={setToken}
              description={
                <>
                  Your platform team can give you one, or make it with <code>kubectl create token NAME</code>.
                </>
              }
            />
            <ProblemNote problem={login.error} />
            <Button
              type="submit"
              variant={ways.oidc ? "secondary" : "primary"}
              icon={KeyRound}
              isDisabled={!token.trim()}
              isPending={login.isPending}
            >
              Log in
            </Button>
          </Stack>
        </Form>
      )}
    </Stack>
  );
}

export function Login({ ways, place }: { ways: Ways; place?: string }) {
  const oidc = `/login/oidc?${new URLSearchParams({ next: location.pathname + location.search })}`;
  return (
    <Door title="Log in">
      <p className="muted">{place && `${place}. `}You will have the rights of your account.</p>
      <LoginForm ways={ways} onDone={() => location.reload()} onOidc={() => location.assign(oidc)} />
    </Door>
  );
}

/** Over the page, so that unsaved work survives a login that has run out. */
export function LoginAgain({ user }: { user: Session["user"] }) {
  const [isOpen, setOpen] = useState(true);
  const { data, refetch } = useQuery({
    queryKey: ["/session", "again"],
    queryFn: ({ signal }) => get<Session>("/api/session", signal),
    refetchInterval: 2000,
    gcTime: 0,
  });
  useEffect(() => {
    if (!data || data.login) return;
    // Somebody else must not see what was loaded for the one before.
    if (data.user === user) connection.set("open");
    else location.reload();
  }, [data, user]);

  if (!data?.login) return null;
  return (
    <>
      <Button variant="primary" icon={LogIn} className={styles.again} onPress={() => setOpen(true)}>
        Log in again
      </Button>
      <Dialog title="Your login has run out" size="small" isOpen={isOpen} onClose={() => setOpen(false)}>
        <p className="muted">Log in again to go on. What you were working on is still here.</p>
        <LoginForm
          ways={data.login}
          onDone={() => void refetch()}
          onOidc={() => open("/login/oidc", "_blank", "noopener")}
        />
      </Dialog>
    </>
  );
}
