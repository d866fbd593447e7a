import type { Catalogue, StepType } from "@/shared/workflow/catalogue";
import type { Document, Link } from "@/shared/workflow/document";
import { grouped } from "@/shared/workflow/values";
import { labelsOf, needs } from "./graph";

type Port = StepType["ports"][number];

/** A result's type in words, such as "an early detection" or "causes". */
export function resultName(output: string): string {
  const name = output.replace(/(?<=[a-z])(?=[A-Z])/g, " ").toLowerCase();
  return /[^su]s$/.test(name) ? name : `${/^[aeiou]/.test(name) ? "an" : "a"} ${name}`;
}

const ANY_FROM = 5;

export const wantedBy = ({ accepts }: Port) =>
  accepts.length >= ANY_FROM ? "any result" : accepts.map(resultName).join(" or ");

/** The rules for linking the steps of one document. */
export class Wiring {
  private readonly types: Map<string, StepType | undefined>;

  constructor(
    private readonly document: Document,
    private readonly catalogue: Catalogue,
  ) {
    this.types = new Map(document.nodes.map(({ id, type }) => [id, catalogue.get(type)]));
  }

  portName = ({ to, port }: Link) => port ?? this.types.get(to)?.ports[0]?.name;

  keyOf = (link: Link) => JSON.stringify([link.from, link.to, this.portName(link)]);

  arriving = (to: string, port: string | undefined) =>
    this.document.edges.filter((edge) => edge.to === to && this.portName(edge) === port);

  /** The links with this one among them. At a port that takes one, it replaces the other. */
  with(link: Link): Link[] {
    const port = this.port(link);
    const replaced = this.arriving(link.to, port?.name).filter(({ from }) => !port?.many || from === link.from);
    return [...this.document.edges.filter((edge) => !replaced.includes(edge)), link];
  }

  /** Why the link cannot be made, if it cannot. */
  refusal(link: Link): string | undefined {
    const labels = labelsOf(this.document, this.catalogue);
    const called = (id: string) => `“${labels.get(id)}”`;
    if (!labels.has(link.from) || !labels.has(link.to)) return "That step is gone.";
    if (link.from === link.to) return "A step cannot feed itself.";
    if (!this.port(link)) return `${called(link.to)} takes no input.`;
    if (needs(this.document, link.from).has(link.to))
      return `That would make a loop: ${called(link.from)} already comes after ${called(link.to)}.`;
    const before = new Set(this.mismatches(this.document.edges, called));
    return this.mismatches(this.with(link), called).find((mismatch) => !before.has(mismatch));
  }

  /** The link to the port that suits best: one that accepts it, and a free one if there is any. */
  best(from: string, to: string): Link {
    const links = (this.types.get(to)?.ports ?? []).map(({ name }) => ({ from, to, port: name }));
    const allowed = links.filter((link) => !this.refusal(link));
    return allowed.find(({ port }) => !this.arriving(to, port).length) ?? allowed[0] ?? { from, to };
  }

  private port = (link: Link) => this.types.get(link.to)?.ports.find(({ name }) => name === this.portName(link));

  private mismatches(edges: Link[], called: (id: string) => string): string[] {
    const arriving = grouped(edges, ({ to }) => to);
    return edges.flatMap((edge) => {
      const port = this.port(edge);
      if (!port) return [];
      // A flow step hands on what arrives at it.
      const behind = new Set([edge.from]);
      const passesOn = (id: string) => this.types.get(id)?.passes_on;
      for (const id of behind) if (passesOn(id)) for (const { from } of arriving.get(id) ?? []) behind.add(from);
      const producers = [...behind].filter((id) => this.types.get(id) && !passesOn(id));
      const wrong = producers.flatMap((id) => {
        const output = this.types.get(id)?.output ?? "";
        if (port.accepts.includes(output)) return [];
        const said = `${called(edge.to)} takes ${wantedBy(port)} here, but ${called(id)} gives ${resultName(output)}.`;
        return `${said}${this.bridge(output, port)}`;
      });
      const crowded = `${called(edge.to)} takes one result here, but ${called(edge.from)} would pass on several.`;
      return producers.length > 1 && !port.many ? [...wrong, crowded] : wrong;
    });
  }

  private bridge(output: string, { accepts }: Port): string {
    const suits = ({ output: made, ports }: StepType) => accepts.includes(made) && ports[0]?.accepts.includes(output);
    const between = [...this.catalogue.values()].find(suits);
    return between ? ` Put a step such as “${between.title}” between them.` : "";
  }
}
