import type { Event } from "../protocol";
import type { Entry } from "./messages";

const kinds: Partial<Record<string, Entry["kind"]>> = {
  revision: "user",
  answer: "user",
  steer: "user",
  message: "reply",
  question: "reply",
  tool: "step",
  tool_error: "step",
  retry: "step",
  error: "error",
};

/** Turns a conversation's log into what its view shows. */
export class Transcript {
  private readonly settled: Entry[];
  private draft = "";

  constructor(prompt: string) {
    this.settled = [{ kind: "user", text: prompt }];
  }

  get entries(): Entry[] {
    return this.draft ? [...this.settled, { kind: "reply", text: this.draft }] : this.settled;
  }

  add({ kind, text }: Event): void {
    if (kind === "state" && text === "cancelled") this.stop();
    const shown = kinds[kind];
    if (kind === "delta") this.draft += text;
    if (!shown) return;
    this.draft = "";
    this.settled.push({ kind: shown, text });
  }

  /** Keeps what had come of a reply. */
  private stop(): void {
    if (this.draft) this.settled.push({ kind: "reply", text: this.draft });
    this.settled.push({ kind: "step", text: "Stopped" });
    this.draft = "";
  }
}
