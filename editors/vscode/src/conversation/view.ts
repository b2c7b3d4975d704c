import * as vscode from "vscode";
import { command, execute, messageOf } from "../commands";
import { currentFolder } from "../folders";
import type { Task } from "../protocol";
import { currentSelection, type Selection } from "../selection";
import type { Services } from "../services";
import { isActive, titleOf } from "../tasks/describe";
import { follow } from "../tasks/feed";
import { fill } from "../webviews";
import type { FromView, ToView } from "./messages";
import { Transcript } from "./transcript";

/** Holds the id of the conversation that is shown, for the window's next start. */
const shownKey = "conversation";

export function registerConversation(services: Services): vscode.Disposable[] {
  const { tasks } = services;
  const conversation = new Conversation(services);

  async function pick(): Promise<void> {
    const items = tasks.all
      .filter(canGoOn)
      .map((task) => ({ task, label: titleOf(task), description: new Date(task.created).toLocaleString() }));
    const picked = await vscode.window.showQuickPick(items, { placeHolder: "Go on with a conversation" });
    if (picked) await conversation.show(picked.task);
  }

  return [
    vscode.window.registerWebviewViewProvider("squad.conversation", conversation, {
      webviewOptions: { retainContextWhenHidden: true },
    }),
    tasks.onDidChange(({ task }) => task.conversation && conversation.update(task)),
    command("squad.ask", () =>
      conversation.attach(vscode.window.activeTextEditor?.selection.isEmpty ? undefined : currentSelection()),
    ),
    command("squad.conversation.new", () => conversation.show(undefined)),
    command("squad.conversation.show", (task: Task) => conversation.show(task)),
    command("squad.conversation.pick", pick),
  ];
}

function canGoOn(task: Task): boolean {
  return task.conversation === true && !task.expired && task.state !== "discarded";
}

class Conversation implements vscode.WebviewViewProvider {
  private webview?: vscode.Webview;
  private current?: { id: string; transcript: Transcript; feed: vscode.Disposable };
  private attached?: Selection;

  constructor(private readonly services: Services) {}

  resolveWebviewView(view: vscode.WebviewView): void {
    const { webview } = view;
    fill(webview, this.services.context.extensionUri, "conversation", body);
    webview.onDidReceiveMessage((message: FromView) => this.receive(message));
    view.onDidDispose(() => (this.webview = undefined));
    this.webview = webview;
  }

  async show(task: Task | undefined): Promise<void> {
    this.switchTo(task);
    await this.attach(undefined);
  }

  async attach(selection: Selection | undefined): Promise<void> {
    this.attached = selection;
    await execute("squad.conversation.focus");
    this.render();
    this.post({ type: "focus" });
  }

  update(task: Task): void {
    if (task.id === this.services.context.workspaceState.get(shownKey)) this.switchTo(canGoOn(task) ? task : undefined);
    this.render();
  }

  private render(): void {
    const { task } = this;
    this.post({
      type: "state",
      entries: this.current?.transcript.entries ?? [],
      busy: task !== undefined && isActive(task),
      asking: task?.question !== undefined,
      answerable: task?.question !== undefined && !task.question.tool,
      attached: this.attached?.label,
    });
  }

  private get task(): Task | undefined {
    return this.current && this.services.tasks.get(this.current.id);
  }

  private switchTo(task: Task | undefined): void {
    if (task && task.id === this.current?.id) return;
    void this.services.context.workspaceState.update(shownKey, task?.id);
    this.current?.feed.dispose();
    this.current = undefined;
    if (!task) return;
    const transcript = new Transcript(task.instruction);
    const feed = follow(this.services.server, task, (events) => {
      for (const event of events) transcript.add(event);
      this.render();
    });
    this.current = { id: task.id, transcript, feed };
  }

  private async receive(message: FromView): Promise<void> {
    if (message.type === "send") await this.send(message.text);
    if (message.type === "stop" && this.task) await execute("squad.cancel", this.task);
    if (message.type === "answer" && this.task) await execute("squad.answer", this.task);
    if (message.type === "detach") this.attached = undefined;
    this.render();
  }

  /** The view keeps the text until it hears that it was sent. */
  private async send(prompt: string): Promise<void> {
    const { server, models, tasks } = this.services;
    const { task } = this;
    try {
      if (task?.question) {
        await tasks.call("answer", { id: task.id, question: task.question.id, text: prompt });
      } else {
        const id = task && canGoOn(task) ? task.id : undefined;
        const params = { workspace: task?.workspace ?? currentFolder(), id, location: this.attached?.location, prompt };
        this.switchTo(tasks.update(await models.using(() => server.call("squadls/ask", params))));
        this.attached = undefined;
      }
      this.post({ type: "sent" });
    } catch (error) {
      this.post({ type: "sent", error: messageOf(error) });
    }
  }

  private post(message: ToView): void {
    void this.webview?.postMessage(message);
  }
}

const body = `
  <main id="entries" role="log" tabindex="0" aria-label="Conversation"></main>
  <section id="welcome">
    <h2>Ask the orchestrator</h2>
    <p>It reads your code, wiki and skills, and hands changes to a squad. It never edits your files itself.</p>
  </section>
  <p id="error" role="alert"></p>
  <footer>
    <textarea id="prompt" rows="2" aria-label="Message" placeholder="Ask about this project"></textarea>
    <div>
      <button id="attached" class="chip" title="Leave this selection out" hidden></button>
      <button id="answer" class="secondary" hidden>Answer…</button>
      <button id="stop" class="secondary" hidden>Stop</button>
      <button id="send" title="Send (Enter)">Send</button>
    </div>
  </footer>`;
