import * as vscode from "vscode";
import { messageOf, notify } from "./commands";
import { inert } from "./text";

interface Prompt {
  /** Names the draft. */
  key: string;
  title: string;
  prompt: string;
  placeholder?: string;
  /** The text, if there is no draft. */
  suggested?: string;
  /** Says what is wrong with a text. */
  validate?: (text: string) => string | undefined;
}

/** Returns false if the user backs out of a later prompt. */
type Send = (text: string) => Promise<unknown>;

/** Input boxes whose text survives Escape, a failed call and a reload, until it has been sent. */
export class Drafts {
  constructor(private readonly state: vscode.Memento) {}

  /** Reports whether a text was sent. */
  async compose(prompt: Prompt, send: Send): Promise<boolean> {
    const text = await this.ask(prompt);
    return text !== undefined && this.send(prompt, text, send);
  }

  /** Sends a text, which stays the prompt's draft if that fails. */
  async send(prompt: Prompt, text: string, send: Send): Promise<boolean> {
    const key = `draft.${prompt.key}`;
    try {
      if ((await send(text)) === false) return false;
      // The user may have begun another while this one was on its way.
      if (this.state.get<string>(key)?.trim() === text) await this.state.update(key, undefined);
      return true;
    } catch (error) {
      await this.state.update(key, text);
      notify("error", messageOf(error), ["Edit and Try Again", () => this.compose(prompt, send)]);
      return false;
    }
  }

  private ask({ key, title, prompt, placeholder, suggested = "", validate }: Prompt): Promise<string | undefined> {
    const box = vscode.window.createInputBox();
    const value = this.state.get(`draft.${key}`, suggested);
    Object.assign(box, { title: inert(title), prompt: inert(prompt), placeholder, value });
    return new Promise((resolve) => {
      let accepted = false;
      box.onDidAccept(() => {
        box.validationMessage = validate?.(box.value.trim());
        accepted = box.value.trim() !== "" && !box.validationMessage;
        if (accepted) box.hide();
      });
      box.onDidChangeValue((value) => this.state.update(`draft.${key}`, value || undefined));
      box.onDidHide(() => {
        resolve(accepted ? box.value.trim() : undefined);
        box.dispose();
      });
      box.show();
    });
  }
}
