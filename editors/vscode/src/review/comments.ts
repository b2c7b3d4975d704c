import * as vscode from "vscode";
import { command, execute } from "../commands";
import type { Finding, Task } from "../protocol";
import type { Services } from "../services";
import { scopeOf, taskCommand } from "../tasks/command";
import { marked, textOf, offers, titleOf } from "../tasks/describe";
import { count } from "../text";
import { placeInFront } from "./hunks";
import { afterScheme, placeOf, projectFile, uriOf } from "./reviews";

/** A comment on a line. Its body is a string, which VS Code shows as plain text. */
interface Remark extends vscode.Comment {
  task: string;
  finding: Finding;
}

/** Shows reviewers' findings as threads, and keeps the user's own comments until they go back as one revision. */
export function registerComments(services: Services): vscode.Disposable[] {
  const { context, server, tasks, reviews, models, drafts } = services;
  const controller = vscode.comments.createCommentController("squad", "Squad Review");
  controller.options = {
    prompt: "Comment for the squad…",
    placeHolder: "Sent when you request a revision",
  };
  controller.commentingRangeProvider = {
    provideCommentingRanges({ uri, lineCount }) {
      const task = uri.scheme === afterScheme ? tasks.get(placeOf(uri).id) : undefined;
      return task && offers(task).revise ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
    },
  };
  const threadsByTask = new Map<string, Map<string, vscode.CommentThread>>();

  const pending = (id: string) => context.workspaceState.get<Finding[]>(`comments.${id}`, []);
  async function setPending(id: string, comments: Finding[]): Promise<void> {
    await context.workspaceState.update(`comments.${id}`, comments.length > 0 ? comments : undefined);
    render(id);
  }
  const drop = (id: string, gone: Finding[]) =>
    setPending(
      id,
      pending(id).filter((kept) => !gone.some((one) => isSame(one, kept))),
    );

  /** Updates threads in place, since a reply may be half typed in one. */
  function render(id: string): void {
    const [task, version] = [tasks.get(id), reviews.shown(id)?.version];
    const old = threadsByTask.get(id) ?? new Map<string, vscode.CommentThread>();
    const threads = new Map<string, vscode.CommentThread>();
    if (task && version) {
      for (const [key, remarks] of Map.groupBy(
        remarksOn(task, pending(id), context.extensionUri),
        ({ finding }) => `${version} ${finding.line} ${finding.path}`,
      )) {
        const { path, line } = (remarks[0] as Remark).finding;
        const start = new vscode.Position(Math.max(line - 1, 0), 0);
        // A reviewer may point at a file that the task should have changed, and did not.
        const inDiff = task.files.some((file) => file.path === path);
        const uri = inDiff ? uriOf({ id, version, path }) : projectFile(task, path);
        const thread = old.get(key) ?? controller.createCommentThread(uri, new vscode.Range(start, start), remarks);
        if (!old.delete(key)) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
        thread.comments = remarks;
        thread.canReply = inDiff && offers(task).revise;
        thread.state = vscode.CommentThreadState.Unresolved;
        thread.label = remarks.every((remark) => remark.contextValue === "pending") ? "Your comment" : "Review finding";
        threads.set(key, thread);
      }
    }
    for (const thread of old.values()) thread.dispose();
    threadsByTask.set(id, threads);
  }

  async function add({ thread, text }: vscode.CommentReply): Promise<string> {
    const { id, path } = placeOf(thread.uri);
    if (text.trim())
      await setPending(id, [...pending(id), { path, line: (thread.range?.start.line ?? 0) + 1, message: text.trim() }]);
    if (thread.comments.length === 0) thread.dispose(); // The one that the gutter made.
    return id;
  }

  /** VS Code's own command for this is not offered in a multi-file diff. */
  function addAtCursor(): Promise<void> {
    const { id, path, line } = placeInFront();
    return drafts.compose(
      {
        key: `comment.${id}`,
        title: `Comment on ${path}:${line}`,
        prompt: "It goes back when you request a revision.",
      },
      (message) => setPending(id, [...pending(id), { path, line, message }]),
    );
  }

  function revise(task: Task): Promise<void> {
    const waiting = pending(task.id).length;
    return drafts.compose(
      {
        key: `revise.${task.id}`,
        title: `Revise “${titleOf(task, 50)}”`,
        prompt:
          waiting > 0 ? `Sends your ${count(waiting, "comment")} too.` : "The squad goes on from its present change.",
        placeholder: waiting > 0 ? "Anything to add? (optional)" : "What should be different?",
        mayBeEmpty: waiting > 0,
      },
      async (text) => {
        const comments = pending(task.id);
        tasks.update(
          await models.using(() => server.call("squadls/tasks/revise", { ...scopeOf(task), text, comments })),
        );
        await drop(task.id, comments);
        await reviews.close(task.id);
      },
    );
  }

  return [
    controller,
    reviews.onDidChange(render),
    taskCommand(services, "revise", revise),
    command("squad.comment.add", add),
    command("squad.comment.atCursor", addAtCursor),
    command("squad.comment.send", async (reply: vscode.CommentReply) =>
      execute("squad.revise", { id: await add(reply) }),
    ),
    command("squad.comment.delete", ({ task, finding }: Remark) => drop(task, [finding])),
  ];
}

function remarksOn(task: Task, pending: Finding[], root: vscode.Uri): Remark[] {
  const remark = (finding: Finding, name: string, label: string, contextValue?: string): Remark => ({
    task: task.id,
    finding,
    body: textOf(finding),
    author: { name, iconPath: vscode.Uri.joinPath(root, "media", contextValue ? "user.svg" : "reviewer.svg") },
    label,
    contextValue,
    mode: vscode.CommentMode.Preview,
  });
  return [
    ...task.reviews.flatMap((review) =>
      review.findings.map((finding) => remark(finding, marked(review.reviewer, review), review.verdict)),
    ),
    ...pending.map((finding) => remark(finding, "You", "not sent yet", "pending")),
  ];
}

function isSame(a: Finding, b: Finding): boolean {
  return a.path === b.path && a.line === b.line && a.message === b.message;
}
