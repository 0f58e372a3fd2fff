import { useQuery, useQueryClient } from "@tanstack/react-query";
import { useEffect } from "react";
import { RouterProvider } from "react-aria-components";
import { Outlet, useNavigate } from "react-router";
import { get, SessionContext, type Session } from "../api";
import { connection } from "../api/connection";
import { useStore } from "../store";
import { Loading, ProblemNote } from "../ui";
import { Door, Login, LoginAgain } from "./Login";

/** Lets nothing be shown before the server has said who the user is. */
export function Gate() {
  const state = useStore(connection);
  const navigate = useNavigate();
  const client = useQueryClient();
  const session = useQuery({
    queryKey: ["/session"],
    queryFn: ({ signal }) => get<Session>("/api/session", signal),
    // Never asked again: a login that has run out must not take an unsaved drawing with it.
    staleTime: (query) => (query.state.data ? "static" : 0),
  });

  // Knocks while the server is away, and fetches everything again when it is back.
  useEffect(() => {
    if (state === "open") return;
    const knock = setInterval(() => state === "lost" && get("/api/session").catch(() => null), 2000);
    return () => {
      clearInterval(knock);
      void client.invalidateQueries();
    };
  }, [state, client]);

  if (session.error && !session.data) {
    return (
      <Door title="The console cannot start">
        <ProblemNote problem={session.error} onRetry={session.refetch} />
      </Door>
    );
  }
  if (!session.data) return <Loading />;
  if (session.data.login) return <Login ways={session.data.login} place={session.data.place} />;
  return (
    <SessionContext value={session.data}>
      <RouterProvider navigate={(to) => void navigate(to)}>
        <Outlet />
        {state === "loggedOut" && <LoginAgain user={session.data.user} />}
      </RouterProvider>
    </SessionContext>
  );
}
