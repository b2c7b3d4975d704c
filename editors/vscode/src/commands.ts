import * as vscode from "vscode";
import { inert } from "./text";

/** Registers a command whose failure is shown in the server's own words. */
export function command(id: string, run: (...args: never[]) => unknown): vscode.Disposable {
  return vscode.commands.registerCommand(id, async (...args: never[]) => {
    try {
      await run(...args);
    } catch (error) {
      showError(error);
    }
  });
}

const underWay = new Set<string>();

/** Drops work while the same is under way, so that a double click asks and acts once. */
export async function once(what: unknown[], work: () => unknown): Promise<void> {
  const key = JSON.stringify(what);
  if (underWay.has(key)) return;
  underWay.add(key);
  try {
    await work();
  } finally {
    underWay.delete(key);
  }
}

export async function execute(id: string, ...args: unknown[]): Promise<void> {
  await vscode.commands.executeCommand(id, ...args);
}

export function setContext(key: string, value: unknown): void {
  void execute("setContext", key, value);
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function showError(error: unknown): void {
  notify("error", messageOf(error));
}

export type Action = [title: string, run: () => unknown];

const show = {
  info: vscode.window.showInformationMessage,
  warning: vscode.window.showWarningMessage,
  error: vscode.window.showErrorMessage,
};

/** Shows a notification, which takes no focus, and runs the action that the user picks. */
export function notify(level: keyof typeof show, text: string, ...actions: Action[]): void {
  const items = actions.map(([title, run]) => ({ title, run }));
  Promise.resolve(show[level](inert(text), ...items))
    .then((item) => item?.run())
    .catch(showError);
}

/** Shows a dialog, and returns the button that the user presses. */
export async function ask(question: string, detail: string, ...buttons: string[]): Promise<string | undefined> {
  return vscode.window.showWarningMessage(inert(question), { modal: true, detail: inert(detail) }, ...buttons);
}

export async function confirm(question: string, detail: string, verb: string): Promise<boolean> {
  return (await ask(question, detail, verb)) === verb;
}
