// What the extension and the conversation's webview say to each other.

export interface Entry {
  kind: "user" | "reply" | "step" | "error";
  text: string;
}

export type ToView =
  | { type: "state"; entries: Entry[]; busy: boolean; asking: boolean; answerable: boolean; attached?: string }
  | { type: "sent"; error?: string }
  | { type: "focus" };

export type FromView = { type: "send"; text: string } | { type: "ready" | "stop" | "answer" | "detach" };
