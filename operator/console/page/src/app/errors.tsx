import { Compass, RotateCw, Unplug } from "lucide-react";
import { useRouteError } from "react-router";
import { usePath } from "../api";
import { Button, Empty, LinkButton, Page, PageHeader } from "../ui";

export function NotFound() {
  const home = <LinkButton href={usePath()("pipelines")}>Go to the pipelines</LinkButton>;
  return (
    <Page>
      <PageHeader title="Page not found" />
      <Empty icon={Compass} title="There is nothing at this address" action={home}>
        The link may be mistyped, or from another version of the console.
      </Empty>
    </Page>
  );
}

export function Crashed() {
  const error = useRouteError();
  const reload = (
    <Button variant="primary" icon={RotateCw} onPress={() => location.reload()}>
      Reload
    </Button>
  );
  return (
    <Page>
      <PageHeader title="Something went wrong" />
      <Empty icon={Unplug} title="This page could not be shown" action={reload}>
        <p>Your pipelines are not affected. If the console was updated or out of reach, reloading mends it.</p>
        <details>
          <summary>Details</summary>
          <code>{error instanceof Error ? error.message : String(error)}</code>
        </details>
      </Empty>
    </Page>
  );
}
