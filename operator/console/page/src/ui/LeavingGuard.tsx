import type { ReactNode } from "react";
import { useBeforeUnload, useBlocker } from "react-router";
import { Confirm } from "./Dialog";

/** Asks before the page is left, reloaded or closed while there is work to lose. */
export function LeavingGuard({ isAtRisk, children }: { isAtRisk: () => boolean; children: ReactNode }) {
  const blocker = useBlocker(
    ({ currentLocation, nextLocation }) => isAtRisk() && currentLocation.pathname !== nextLocation.pathname,
  );
  useBeforeUnload((event) => isAtRisk() && event.preventDefault());
  return (
    <Confirm
      title="Leave without saving?"
      action="Leave"
      isOpen={blocker.state === "blocked"}
      onClose={() => blocker.reset?.()}
      onConfirm={() => blocker.proceed?.()}
    >
      {children}
    </Confirm>
  );
}
