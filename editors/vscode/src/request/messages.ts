// What the extension and the request box's webview say to each other.

/** What the user types and picks. */
export interface Fields {
  text: string;
  plan?: boolean;
  /** The default is that of the config. */
  attempts?: number;
  /** The value of an {@link Assignee}. */
  assignee?: string;
}

export interface Assignee {
  value: string;
  label: string;
}

export interface Form {
  /** Names the draft. */
  key: string;
  title: string;
  about: string;
  placeholder: string;
  button: string;
  mayBeEmpty?: boolean;
  /** Whether it has a new task's options. */
  options?: boolean;
}

export type ToView =
  | { type: "form"; form: Form; fields: Fields; closable: boolean }
  | { type: "sent"; key: string }
  | { type: "focus" }
  | { type: "assignees"; assignees: Assignee[] }
  | { type: "status"; attached: string[]; busy: boolean; error?: string };

export type FromView =
  | { type: "change"; key: string; fields: Fields }
  | { type: "paste"; name: string; base64: string }
  | { type: "detach"; index: number }
  | { type: "ready" | "send" | "attach" | "close" };
