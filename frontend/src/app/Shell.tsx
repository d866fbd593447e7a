import { Loader, Text } from "@mantine/core";
import { Link, matchPath, Outlet, ScrollRestoration, useLocation, useNavigation } from "react-router";
import { api } from "@/api/client";
import { useConnection } from "@/api/connection";
import { AccountMenu } from "@/features/account/AccountMenu";
import type { Section } from "@/shared/section";
import { useMay } from "@/shared/session/user";
import { sections } from "./sections";
import classes from "./shell.module.css";

export function Shell() {
  return (
    <div className={classes.shell}>
      <a href="#screen" className={classes.skip}>
        Skip the menu
      </a>
      <nav className={classes.menu} aria-label="Main">
        <Link to="/" className={classes.brand}>
          <img src="/logo.svg" alt="" width={26} height={26} />
          Yieldminer
        </Link>
        {sections.map((section) => (
          <Entry key={section.label} section={section} />
        ))}
        <div className={classes.account}>
          <AccountMenu />
        </div>
      </nav>
      <main id="screen" tabIndex={-1} className={classes.screen}>
        <Outlet />
      </main>
      {!useConnection().reachable && <Reconnecting />}
      <ScrollRestoration />
    </div>
  );
}

function Entry({ section: { label, icon: Icon, role, routes } }: { section: Section }) {
  const current = useLocation();
  // The entry lights up at once, while its screen's code is still on the way.
  const { pathname } = useNavigation().location ?? current;
  if (!useMay(role ?? "viewer")) return null;
  const isOpen = routes.some((route) => matchPath(route.path ?? "", pathname));
  return (
    <Link to={routes[0]?.path ?? "/"} className={classes.entry} aria-current={isOpen ? "page" : undefined}>
      <Icon size={18} />
      {label}
    </Link>
  );
}

function Reconnecting() {
  // Any reply clears the notice, even on a screen that has nothing to fetch.
  api.useQuery("get", "/api/health", {}, { gcTime: 0 });
  return (
    <div role="status" className={classes.notice}>
      <Loader size={14} color="orange" />
      <Text size="sm">The server does not answer. Trying again…</Text>
    </div>
  );
}
