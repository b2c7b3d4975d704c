import * as vscode from "vscode";
import { messageOf, notify } from "./commands";
import { inert } from "./text";

interface Prompt {
  /** Names the draft. */
  key: string;
  title: string;
  prompt: string;
  placeholder?: string;
  mayBeEmpty?: boolean;
}

/** Input boxes whose text survives Escape, a failed call and a reload, until it has been sent. */
export class Drafts {
  constructor(private readonly state: vscode.Memento) {}

  async compose(prompt: Prompt, send: (text: string) => Promise<unknown>): Promise<void> {
    const key = `draft.${prompt.key}`;
    const text = await this.ask(key, prompt);
    if (text === undefined) return;
    try {
      if ((await send(text)) === false) return; // The user backed out of a later prompt.
      // The user may have begun another while this one was on its way.
      if (this.state.get<string>(key)?.trim() === text) await this.state.update(key, undefined);
    } catch (error) {
      notify("error", messageOf(error), ["Edit and Try Again", () => this.compose(prompt, send)]);
    }
  }

  private ask(key: string, { title, prompt, placeholder, mayBeEmpty }: Prompt): Promise<string | undefined> {
    const box = vscode.window.createInputBox();
    Object.assign(box, { title: inert(title), prompt: inert(prompt), placeholder, value: this.state.get(key, "") });
    return new Promise((resolve) => {
      let accepted = false;
      box.onDidAccept(() => {
        accepted = mayBeEmpty === true || box.value.trim() !== "";
        if (accepted) box.hide();
      });
      box.onDidChangeValue((value) => this.state.update(key, value || undefined));
      box.onDidHide(() => {
        resolve(accepted ? box.value.trim() : undefined);
        box.dispose();
      });
      box.show();
    });
  }
}
