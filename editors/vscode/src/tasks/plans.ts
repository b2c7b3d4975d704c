import * as vscode from "vscode";
import { showError } from "../commands";
import type { Task } from "../protocol";
import type { Draft } from "../request/box";
import type { Services } from "../services";
import { closeTabsOf } from "../tabs";
import { taskCommand } from "./command";

/** Opens a plan as a file, so that VS Code keeps the user's edits as it keeps any others. */
export function registerPlans(services: Services): vscode.Disposable[] {
  const { context, tasks, box } = services;
  const folder = vscode.Uri.joinPath(context.globalStorageUri, "plans").with({ scheme: "file" });
  const changed = new vscode.EventEmitter<void>();

  /** Each plan of a task has a file of its own, so that a new one overwrites no edits. */
  function fileOf({ id, question }: Task): vscode.Uri | undefined {
    return question?.plan ? vscode.Uri.joinPath(folder, String(question.id), `Plan ${id}.md`) : undefined;
  }

  function documentOf(task: Task): Promise<vscode.TextDocument | undefined> {
    const file = fileOf(task);
    const opened = file && vscode.workspace.fs.stat(file).then(() => vscode.workspace.openTextDocument(file));
    return Promise.resolve(opened).catch(() => undefined); // The user has not opened it.
  }

  async function open(task: Task): Promise<void> {
    const file = fileOf(task);
    if (!file) throw new Error("That plan has been answered already.");
    if (!(await documentOf(task))) await vscode.workspace.fs.writeFile(file, Buffer.from(`${task.plan ?? ""}\n`));
    await vscode.window.showTextDocument(file, { preview: false });
  }

  async function answer(task: Task, { text, attachments }: Draft): Promise<void> {
    const [question, document] = [task.question, await documentOf(task)];
    if (!question?.plan) throw new Error("That plan has been answered already.");
    const plan = document?.getText();
    if (plan?.trim() === "") throw new Error("The plan is empty, so nothing was sent. Write one, or undo your edit.");
    await tasks.call("answer", { id: task.id, question: question.id, text, attachments, plan });
    if (document && document.getText() === plan) await putAway(document);
  }

  function sendBack(task: Task): Promise<void> {
    return box.open({
      key: `answer.${task.id}`,
      title: `Send back the plan for “${task.title}”`,
      about: "Your edits to it go too.",
      placeholder: "What should be different?",
      button: "Send Back",
      send: (draft) => answer(task, draft),
    });
  }

  /** A plan may also be answered elsewhere, or end with its task. One with edits then stays. */
  async function withdraw(before: Task): Promise<void> {
    const document = await documentOf(before);
    if (document && document.getText().trim() === before.plan?.trim()) await putAway(document);
  }

  function provideCodeLenses({ uri }: vscode.TextDocument): vscode.CodeLens[] {
    const task = tasks.all.find((task) => fileOf(task)?.path === uri.path);
    const lens = (title: string, command: string) =>
      new vscode.CodeLens(new vscode.Range(0, 0, 0, 0), { title, command, arguments: [{ id: task?.id }] });
    if (!task) return [lens("This plan no longer awaits an answer", "")];
    return [
      lens("$(check)\u00a0Approve Plan", "squad.approvePlan"),
      lens("$(reply)\u00a0Send Back…", "squad.sendBack"),
    ];
  }

  return [
    taskCommand(services, "readPlan", open),
    taskCommand(services, "approvePlan", (task) => answer(task, { text: "approve" })),
    taskCommand(services, "sendBack", sendBack),
    tasks.onDidChange(({ task, before }) => {
      if (task.question?.id === before?.question?.id) return;
      changed.fire();
      if (before) withdraw(before).catch(showError);
    }),
    vscode.languages.registerCodeLensProvider(
      { pattern: new vscode.RelativePattern(folder, "*/*.md") },
      { provideCodeLenses, onDidChangeCodeLenses: changed.event },
    ),
  ];
}

/** Saves first, or else closing would ask. */
async function putAway(document: vscode.TextDocument): Promise<void> {
  if (document.isDirty) await document.save();
  await closeTabsOf(document.uri);
  await vscode.workspace.fs.delete(document.uri).then(undefined, () => undefined); // It may have gone already.
}
