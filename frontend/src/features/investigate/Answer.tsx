import { useScrollSpy } from "@mantine/hooks";
import { useEffect, useMemo } from "react";
import { Link, useLocation } from "react-router";
import { api } from "@/api/client";
import type { Run } from "@/shared/runs/run";
import { Loaded } from "@/shared/states";
import { Parts } from "@/shared/view/Parts";
import type { Part } from "@/shared/view/types";
import classes from "./investigate.module.css";
import { sectionsOf } from "./sections";
import { Verdicts } from "./Verdicts";

export function Answer({ run: { id } }: { run: Run }) {
  const view = api.useQuery("get", "/api/runs/{id}/view", { params: { path: { id } } }, { staleTime: Infinity });
  return <Loaded query={view}>{({ parts }) => <Sections run={id} parts={parts} />}</Loaded>;
}

function Sections({ run, parts }: { run: number; parts: Part[] }) {
  const sections = useMemo(() => sectionsOf(parts), [parts]);
  // The router has looked for a link's section before the view was there.
  useEffect(() => {
    const linked = sections.find(({ id }) => `#${encodeURIComponent(id)}` === location.hash);
    if (linked) document.getElementById(linked.id)?.scrollIntoView();
  }, [sections]);
  return (
    <div className={classes.answer}>
      <div>
        {sections.map(({ id, title, parts }) => (
          <section key={id} id={id} aria-label={title}>
            <Parts parts={parts} />
            {id === "answer" && <Verdicts run={run} />}
          </section>
        ))}
      </div>
      <Index sections={sections} />
    </div>
  );
}

function Index({ sections }: { sections: { id: string; title: string }[] }) {
  const { search } = useLocation();
  const { active } = useScrollSpy({ selector: `.${classes.answer} section[id]`, getDepth: () => 1 });
  return (
    <nav aria-label="Sections" className={classes.index}>
      {sections.map(({ id, title }, place) => (
        <Link key={id} to={{ search, hash: id }} aria-current={place === active ? "location" : undefined}>
          {title}
        </Link>
      ))}
    </nav>
  );
}
