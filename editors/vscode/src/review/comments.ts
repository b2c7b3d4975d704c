import * as vscode from "vscode";
import { command, confirm, execute } from "../commands";
import type { Comment, Task } from "../protocol";
import type { Services } from "../services";
import * as describe from "../tasks/describe";
import { dotted } from "../text";
import * as places from "./places";
import { afterScheme, beforeScheme, isSide, placeOf, sidesOf } from "./places";
import { originalLine, type Review, shownLine, textOf } from "./review";

const controllerId = "squad";

/** A comment on a line. Its body is a string, which VS Code shows as plain text. */
interface Remark extends vscode.Comment {
  task: Task;
  at: Pick<Comment, "path" | "line" | "removed">;
  /** Names a comment of the user's. */
  id?: number;
}

/** Shows reviewers' findings and the user's unsent comments as threads. */
export function registerComments({ context, tasks, reviews, drafts }: Services): vscode.Disposable[] {
  const controller = vscode.comments.createCommentController(controllerId, "Squad Review");
  controller.options = {
    prompt: "Comment for the squad…",
    placeHolder: "Sent when you request a revision",
  };
  controller.commentingRangeProvider = {
    provideCommentingRanges({ uri, lineCount }) {
      const task = isSide(uri) ? tasks.get(placeOf(uri).id) : undefined;
      return task?.actions.includes("comment") ? [new vscode.Range(0, 0, lineCount - 1, 0)] : [];
    },
  };
  const threadsByTask = new Map<string, Map<string, vscode.CommentThread>>();

  /** Updates threads in place, since a reply may be half typed in one. */
  function render(id: string): void {
    const [task, review] = [tasks.get(id), reviews.shown(id)];
    if (review && !isDrawn(review)) return;
    const old = threadsByTask.get(id) ?? new Map<string, vscode.CommentThread>();
    const threads = new Map<string, vscode.CommentThread>();
    if (task && review) {
      for (const [key, remarks] of Map.groupBy(
        remarksOn(review, task, context.extensionUri),
        ({ at }) => `${at.removed ? "-" : "+"}${at.line} ${at.path}`,
      )) {
        const { path, line, removed } = (remarks[0] as Remark).at;
        // A reviewer may point at a file that the task should have changed, and did not.
        const inDiff = review.files.has(path);
        if (!inDiff && describe.isDecided(task)) continue;
        const uri = inDiff
          ? places.uriOf({ id, path }, removed ? beforeScheme : afterScheme)
          : places.projectFile(task, path);
        const range = places.startOf(removed ? shownLine(review, path, line) : line);
        const thread = old.get(key) ?? controller.createCommentThread(uri, range, remarks);
        if (!old.delete(key)) thread.collapsibleState = vscode.CommentThreadCollapsibleState.Expanded;
        thread.comments = remarks;
        thread.canReply = inDiff && task.actions.includes("comment");
        thread.state = vscode.CommentThreadState.Unresolved;
        thread.label = remarks.every((remark) => remark.id) ? "Your comment" : "Review finding";
        threads.set(key, thread);
      }
    }
    for (const thread of old.values()) thread.dispose();
    threadsByTask.set(id, threads);
  }

  async function keep(uri: vscode.Uri, shown: number, message: string): Promise<void> {
    const { id, path } = placeOf(uri);
    await reviews.saveEdits(id);
    const review = await reviews.load(id);
    const removed = uri.scheme === beforeScheme;
    const line = removed ? originalLine(review, path, shown) : shown;
    await tasks.call("comment", { id, version: review.version, path, line, removed, message });
  }

  /** VS Code empties the box whatever happens, so a comment that was refused goes on as a draft. */
  async function add({ thread, text }: vscode.CommentReply): Promise<void> {
    const line = (thread.range?.start.line ?? 0) + 1;
    if (text.trim()) await drafts.send(promptAt(thread.uri, line), text, (text) => keep(thread.uri, line, text));
    if (thread.comments.length === 0) thread.dispose(); // The one that the gutter made.
  }

  /** VS Code's own command for this is not offered in a multi-file diff. */
  function addAtCursor(): Promise<boolean> {
    const { document, line } = places.cursorInDiff();
    return drafts.compose(promptAt(document.uri, line), (text) => keep(document.uri, line, text));
  }

  return [
    controller,
    reviews.onDidChange(render),
    vscode.workspace.onDidChangeTextDocument(({ document }) => {
      if (isSide(document.uri) && !document.isDirty) render(placeOf(document.uri).id);
    }),
    command("squad.comment.add", add),
    command("squad.comment.atCursor", addAtCursor),
    command("squad.comment.send", async (reply: vscode.CommentReply) => {
      const { id } = placeOf(reply.thread.uri);
      await add(reply);
      await execute("squad.revise", { id });
    }),
    command("squad.comment.delete", ({ task, id }: Required<Remark>) =>
      tasks.call("uncomment", { id: task.id, comment: id }),
    ),
  ];
}

/** Asks before a review closes on a comment that is typed, but not added. VS Code does not say where it is. */
export async function mayDropTyped({ id }: Task): Promise<boolean> {
  const typed = vscode.workspace.textDocuments
    .filter(({ uri }) => uri.scheme === "comment" && uri.authority === controllerId)
    .map((box) => box.getText().trim())
    .filter(Boolean);
  if (typed.length === 0 || sidesOf(id).length === 0) return true;
  return confirm("You have typed a comment, and not added it.", typed.join("\n\n"), "Go On Without It");
}

function promptAt(uri: vscode.Uri, line: number) {
  const { id, path } = placeOf(uri);
  return {
    key: `comment.${id}`,
    title: `Comment on ${path}:${line}`,
    prompt: "It goes back when you request a revision.",
  };
}

/** A thread that is placed before its document has the new lines would be moved along with them. */
function isDrawn(review: Review): boolean {
  return sidesOf(review.task.id).every(({ uri, isDirty, lineCount }) => {
    const text = textOf(review, placeOf(uri).path, uri.scheme === afterScheme);
    return isDirty || lineCount === text.split(/\r\n?|\n/).length;
  });
}

function remarksOn({ task: shown, outdated }: Review, task: Task, root: vscode.Uri): Remark[] {
  const by = (name: string, picture: string) => ({
    task,
    author: { name, iconPath: vscode.Uri.joinPath(root, "media", picture) },
    mode: vscode.CommentMode.Preview,
  });
  return [
    ...shown.reviews.flatMap((review) =>
      review.findings.map((finding) => ({
        ...by(describe.marked(review.reviewer, review), "reviewer.svg"),
        at: finding,
        body: describe.textOf(finding),
        label: review.verdict,
      })),
    ),
    ...(task.comments ?? []).map((comment) => ({
      ...by("You", "user.svg"),
      // The server counts lines in its present version.
      at: (outdated ? shown.comments?.find(({ id }) => id === comment.id) : undefined) ?? comment,
      id: comment.id,
      body: comment.message,
      label: dotted("not sent yet", comment.outdated && "its line has changed"),
      contextValue: "pending",
    })),
  ];
}
