import { posix } from "node:path";
import * as vscode from "vscode";
import { execute, messageOf, showError } from "../commands";
import { fill } from "../webviews";
import type { Assignee, Fields, Form, FromView, ToView } from "./messages";

export interface Draft extends Fields {
  attachments?: { uri: string }[];
}

export interface Request extends Form {
  assignees?: () => Promise<Assignee[]>;
  /** Returns false if the user backs out. */
  send: (draft: Draft) => Promise<unknown>;
}

/** The one place to write to a squad. Each request has a draft, which is kept until it has been sent. */
export class RequestBox implements vscode.WebviewViewProvider {
  /** What the box shows when nothing else is being written. */
  idle?: Request;

  private readonly pasted: vscode.Uri;
  private readonly sending = new Set<string>();
  private webview?: vscode.Webview;
  private opened?: Request;
  private error?: string;

  constructor(private readonly context: vscode.ExtensionContext) {
    this.pasted = vscode.Uri.joinPath(context.globalStorageUri, "pasted").with({ scheme: "file" });
    context.subscriptions.push(
      vscode.window.registerWebviewViewProvider("squad.request", this, {
        webviewOptions: { retainContextWhenHidden: true },
      }),
    );
  }

  /** Shows a request's draft, with what is given on top of it. */
  async open(request: Request, { attachments = [], ...given }: Partial<Draft> = {}): Promise<void> {
    this.save(request, given);
    this.attach(request, attachments);
    this.opened = request;
    this.error = undefined;
    this.showForm();
    await execute("squad.request.focus");
    this.post({ type: "focus" });
  }

  resolveWebviewView(view: vscode.WebviewView): void {
    fill(view.webview, this.context.extensionUri, "request", body);
    view.webview.onDidReceiveMessage((message: FromView) => {
      if (message.type === "ready") this.webview = view.webview;
      this.receive(message).catch(showError);
    });
    view.onDidDispose(() => (this.webview = undefined));
  }

  async listAssignees(): Promise<void> {
    const { request } = this;
    const assignees = await request?.assignees?.().catch(() => []); // The Squads view says what is wrong.
    if (assignees && request === this.request) this.post({ type: "assignees", assignees });
  }

  private get request(): Request | undefined {
    return this.opened ?? this.idle;
  }

  private async receive(message: FromView): Promise<void> {
    const { request } = this;
    if (!request) return;
    if (message.type === "change") {
      this.save(message, message.fields);
      return;
    }
    if (message.type === "ready") this.showForm();
    if (message.type === "send") await this.send(request);
    if (message.type === "attach") await this.pickFiles(request);
    if (message.type === "paste") await this.paste(request, message.name, message.base64);
    if (message.type === "detach")
      await this.detach(request, this.load(request).attachments?.slice(message.index, message.index + 1));
    if (message.type === "close") {
      this.close();
      await execute("workbench.action.focusActiveEditorGroup");
    }
    this.showStatus();
  }

  private async send(request: Request): Promise<void> {
    const draft = this.load(request);
    if (this.sending.has(request.key) || !(draft.text.trim() || request.mayBeEmpty)) return;
    this.sending.add(request.key);
    this.error = undefined;
    this.showStatus();
    try {
      await execute("workbench.action.focusActiveEditorGroup");
      if ((await request.send({ ...draft, text: draft.text.trim() })) === false) return;
      this.save(request, { text: "", plan: undefined, attempts: undefined, assignee: undefined });
      this.post({ type: "sent", key: request.key });
      await this.detach(request, draft.attachments);
      if (this.request === request) this.close();
      else if (this.request?.key === request.key) this.showForm();
    } catch (error) {
      if (this.request === request) this.error = messageOf(error);
      else showError(error);
    } finally {
      this.sending.delete(request.key);
    }
  }

  private close(): void {
    this.opened = this.error = undefined;
    this.showForm();
  }

  private async pickFiles(request: Request): Promise<void> {
    const files = await vscode.window.showOpenDialog({ title: "Attach", openLabel: "Attach", canSelectMany: true });
    this.attach(request, attached(files ?? []));
  }

  /** The server takes files, so an image from the clipboard becomes one. */
  private async paste(request: Request, name: string, base64: string): Promise<void> {
    const file = vscode.Uri.joinPath(this.pasted, crypto.randomUUID(), posix.basename(name));
    await vscode.workspace.fs.writeFile(file, Buffer.from(base64, "base64"));
    this.attach(request, attached([file]));
  }

  private attach(request: Request, more: { uri: string }[]): void {
    const uris = new Set([...(this.load(request).attachments ?? []), ...more].map(({ uri }) => uri));
    this.save(request, { attachments: [...uris].map((uri) => ({ uri })) });
  }

  private async detach(request: Request, gone: { uri: string }[] = []): Promise<void> {
    const attachments = this.load(request).attachments?.filter((kept) => !gone.some(({ uri }) => uri === kept.uri));
    this.save(request, { attachments });
    for (const { uri } of gone) {
      const folder = vscode.Uri.joinPath(vscode.Uri.parse(uri), "..");
      if (posix.dirname(folder.path) !== this.pasted.path) continue;
      await vscode.workspace.fs.delete(folder, { recursive: true }).then(undefined, () => undefined); // It may have gone already.
    }
  }

  private load({ key }: { key: string }): Draft {
    const state = this.context.workspaceState;
    return { ...state.get<Partial<Draft>>(`draftOptions.${key}`), text: state.get(`draft.${key}`, "") };
  }

  private save({ key }: { key: string }, change: Partial<Draft>): void {
    const { text, ...options } = { ...this.load({ key }), ...change };
    const isSet = [options.plan, options.attempts, options.assignee, options.attachments?.length].some(Boolean);
    void this.context.workspaceState.update(`draft.${key}`, text || undefined);
    void this.context.workspaceState.update(`draftOptions.${key}`, isSet ? options : undefined);
  }

  private showForm(): void {
    const form = this.request;
    if (!form || !this.webview) return;
    this.post({ type: "form", form, fields: this.load(form), closable: this.opened !== undefined });
    this.showStatus();
    void this.listAssignees();
  }

  private showStatus(): void {
    const { request, error } = this;
    if (!request) return;
    const names = this.load(request).attachments?.map(({ uri }) => posix.basename(vscode.Uri.parse(uri).path));
    this.post({ type: "status", attached: names ?? [], busy: this.sending.has(request.key), error });
  }

  private post(message: ToView): void {
    void this.webview?.postMessage(message);
  }
}

export function attached(files: vscode.Uri[]): { uri: string }[] {
  return files.map((file) => ({ uri: file.toString() }));
}

const body = `
  <header><h1 id="title"></h1><button id="close" class="plain" title="Close, and keep the draft (Escape)" aria-label="Close" hidden>×</button></header>
  <p id="about"></p>
  <p id="error" role="alert"></p>
  <footer>
    <textarea id="prompt" rows="1" aria-label="Request"></textarea>
    <div id="attached"></div>
    <div>
      <button id="attach" class="plain" title="Attach files or images. You can also paste an image" aria-label="Attach">+</button>
      <span id="options" hidden>
        <label title="Nothing is changed until you approve a plan"><input id="plan" type="checkbox">Plan</label>
        <select id="attempts" aria-label="Attempts" title="Attempts run at once, and the tests choose"></select>
        <select id="assignee" aria-label="Agent" title="Who starts on it"></select>
      </span>
      <button id="send" title="Enter sends. Shift+Enter starts a new line"></button>
    </div>
  </footer>`;
