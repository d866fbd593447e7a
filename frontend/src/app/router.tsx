import { Button } from "@mantine/core";
import { CircleAlert, Compass } from "lucide-react";
import { createBrowserRouter, Link, useRouteError } from "react-router";
import { messageOf } from "@/api/client";
import { SetPassword } from "@/features/account/SetPassword";
import { SignedIn } from "@/features/account/SignedIn";
import { Empty, Loading } from "@/shared/states";
import { Shell } from "./Shell";
import { sections } from "./sections";

function Crashed() {
  const reload = <Button onClick={() => location.reload()}>Reload</Button>;
  return (
    <Empty icon={CircleAlert} title="This screen could not be shown" action={reload}>
      {messageOf(useRouteError())}
    </Empty>
  );
}

function NotFound() {
  const home = (
    <Button component={Link} to="/">
      Go to the start
    </Button>
  );
  return <Empty icon={Compass} title="There is nothing at this address" action={home} />;
}

export const router = createBrowserRouter([
  { path: "/set-password", Component: SetPassword },
  {
    element: (
      <SignedIn>
        <Shell />
      </SignedIn>
    ),
    children: [
      {
        ErrorBoundary: Crashed,
        HydrateFallback: Loading,
        children: [...sections.flatMap((section) => section.routes), { path: "*", Component: NotFound }],
      },
    ],
  },
]);
