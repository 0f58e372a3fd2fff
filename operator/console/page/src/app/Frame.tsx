import { WifiOff } from "lucide-react";
import { useEffect, useRef } from "react";
import { Outlet, useLocation, useNavigation } from "react-router";
import { useNamespace } from "../api";
import { connection } from "../api/connection";
import { useStore } from "../store";
import styles from "./Frame.module.css";
import { Sidebar } from "./Sidebar";

export function Frame() {
  const namespace = useNamespace();
  const isLost = useStore(connection) === "lost";
  const isNavigating = useNavigation().state !== "idle";
  const { pathname } = useLocation();
  const main = useRef<HTMLElement>(null);

  // A new page starts at its top, and gets the focus if the link that led there is gone.
  const shown = useRef(pathname);
  useEffect(() => {
    if (shown.current === pathname) return;
    shown.current = pathname;
    main.current?.scrollTo(0, 0);
    if (document.activeElement === document.body) main.current?.focus();
  }, [pathname]);

  return (
    <div className={styles.frame}>
      <a
        href="#main"
        className={styles.skip}
        onClick={(event) => {
          event.preventDefault();
          main.current?.focus();
        }}
      >
        Skip to the page
      </a>
      <Sidebar />
      <main id="main" ref={main} tabIndex={-1} className={styles.main}>
        {isNavigating && <div className={styles.progress} data-loading />}
        {isLost && (
          <p className={styles.lost} role="alert">
            <WifiOff size={16} /> The connection to the console is lost, so what you see may be out of date. Trying
            again…
          </p>
        )}
        <Outlet key={namespace} />
      </main>
    </div>
  );
}
