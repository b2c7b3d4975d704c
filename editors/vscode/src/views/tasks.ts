import { posix } from "node:path";
import * as vscode from "vscode";
import { command } from "../commands";
import { folders } from "../folders";
import type { Conflict, File, Task } from "../protocol";
import { reasonsFor } from "../review/attempts";
import type { Services } from "../services";
import * as describe from "../tasks/describe";
import { bad, doubtful, good, icon } from "../tasks/describe";
import { brief, count, dotted } from "../text";
import { Collapsed, Expanded, onClick, type Row, Tree } from "./tree";

const maxHistory = 50;
/** How often elapsed times are redrawn. A redraw closes tooltips, so not each second. */
const tickMs = 5000;

export function registerTasksView({ server, tasks, reviews, reader }: Services): vscode.Disposable[] {
  const tree = new Tree("squad.tasks", server, () => {
    const all = tasks.all.filter((task) => !task.conversation);
    const waiting = all.filter(describe.needsUser).length;
    tree.view.badge = { value: waiting, tooltip: `${count(waiting, "task")} waiting for you` };
    const open = all.filter((task) => !describe.isDecided(task)).map(taskRow);
    const past = all.filter(describe.isDecided).slice(0, maxHistory).map(taskRow);
    const history: Row = {
      id: "history",
      label: "History",
      iconPath: icon("history"),
      collapsibleState: Collapsed,
      children: past,
    };
    return past.length > 0 ? [...open, history] : open;
  });
  const clock = setInterval(() => {
    if (tree.view.visible && tasks.all.some(describe.isActive)) tree.refresh();
  }, tickMs);
  return [
    tree,
    { dispose: () => clearInterval(clock) },
    tasks.onDidChange(() => tree.refresh()),
    tasks.onDidDrop(() => tree.refresh()),
    command("squad.showFile", async (id: string, path: string, line?: number) =>
      reviews.openFile(await tasks.fetch(id), path, line),
    ),
    command("squad.showConflict", async (id: string, conflict: Conflict) =>
      reviews.openConflict(await tasks.fetch(id), conflict),
    ),
    command("squad.read", (title: string, text: string) => reader.show(title, text)),
  ];
}

function taskRow(task: Task): Row {
  const { id, location } = task;
  const [active, decided] = [describe.isActive(task), describe.isDecided(task)];
  const details = active
    ? progressRows(task)
    : [
        ...conflictRows(task),
        ...outcomeRows(task),
        ...attemptRows(task),
        ...task.files.map((file) => fileRow(task, file)),
      ];
  const folder = folders().length > 1 && vscode.workspace.getWorkspaceFolder(vscode.Uri.parse(task.workspace))?.name;
  const progress = active ? describe.elapsedOf(task) : describe.levelOf(task);
  const facts = dotted(folder, task.state, progress, !active && task.extent);
  const about = dotted(
    `Task ${id}`,
    task.follows && `follows ${task.follows}`,
    task.squad,
    task.worker,
    location && `${location.path}:${location.line}`,
  );
  return {
    id: `${id} ${String(decided)}`,
    value: { id },
    label: describe.titleOf(task),
    description: facts,
    tooltip: [task.instruction, "", about, facts, task.usage.costNote].join("\n").trimEnd(),
    iconPath: describe.iconOf(task),
    contextValue: describe.menuOf(task),
    command: onClick("squad.show", { id }),
    collapsibleState: decided ? Collapsed : Expanded,
    children: [factsRow(task), ...details],
  };
}

/** Has what a narrow side bar would cut off the task's own row. */
function factsRow(task: Task): Row {
  const { id, location, usage } = task;
  return {
    label: brief(dotted(location && `${posix.basename(location.path)}:${location.line}`, describe.tokensOf(task))),
    tooltip: [describe.tokensOf(task), usage.costNote].filter(Boolean).join("\n"),
    iconPath: icon("dashboard"),
    command: onClick("squad.log", { id }),
  };
}

function conflictRows({ id, conflicts = [] }: Task): Row[] {
  return conflicts.map((conflict) => ({
    label: brief(`Conflict in ${conflict.path}${conflict.line ? `:${conflict.line}` : ""}`),
    description: brief(conflict.why ?? ""),
    iconPath: icon("git-compare", bad),
    command: onClick("squad.showConflict", id, conflict),
  }));
}

function progressRows({ id, question, plan, activity, progress = ["Waiting for its turn"] }: Task): Row[] {
  const row = (text: string, symbol: string, command: string): Row => ({
    label: brief(text),
    tooltip: text,
    iconPath: icon(symbol),
    command: onClick(command, { id }),
  });
  const lines = progress
    .filter((line) => !question || line !== activity)
    .map((line) => row(line, "pulse", "squad.log"));
  if (!question) return lines;
  const text = question.plan ? `Plan to approve: ${plan ?? ""}` : `${question.agent}: ${question.text}`;
  return [row(text, "comment-discussion", "squad.answer"), ...lines];
}

function attemptRows(task: Task): Row[] {
  return (task.attempts ?? []).map((attempt) => {
    const ref = { id: task.id, attempt: attempt.number };
    const canTake = task.actions.includes("take") && !attempt.chosen && attempt.files > 0;
    return {
      value: ref,
      label: brief(attempt.label ?? ""),
      description: brief(attempt.verdict ?? ""),
      tooltip: [attempt.label, reasonsFor(attempt), attempt.summary].filter(Boolean).join("\n\n"),
      iconPath: describe.iconOf(attempt),
      contextValue: canTake ? "takeAttempt" : undefined,
      command: onClick("squad.showAttempt", ref),
    };
  });
}

function outcomeRows({ id, plan, summary, error, proof, check, reviews, warnings, pullRequest }: Task): Row[] {
  const rows: Row[] = [];
  const add = (iconPath: vscode.ThemeIcon, label: string, description: string, title: string, text: string) =>
    rows.push({
      iconPath,
      label: brief(label),
      description: brief(description),
      tooltip: text,
      command: onClick("squad.read", `${title} (${id})`, text),
    });

  if (proof) {
    const text = [proof.summary, proof.details].filter(Boolean).join("\n\n");
    const color = describe.colorOf(proof);
    add(icon(color === good ? "verified" : "unverified", color), proof.summary, "", "Proof", text);
  }
  if (error) add(icon("error", bad), error, "", "Error", error);
  if (plan) add(icon("list-ordered"), "Plan", plan, "Plan", plan);
  if (summary) add(icon("note"), summary, "", "Summary", summary);
  if (check) {
    const symbol = icon("beaker", proof?.level === "unchecked" ? doubtful : check.passed ? good : bad);
    const outcome = check.passed ? "passed" : "failed";
    add(symbol, `Check ${outcome}`, check.command, "Check", `$ ${check.command}\n${check.output}`);
  }
  for (const review of reviews) {
    const symbol = describe.blocks(review)
      ? icon("circle-slash", bad)
      : review.approved
        ? icon("check", good)
        : icon("comment", doubtful);
    const findings = review.findings.map((finding) => ({
      label: brief(`${finding.path}:${finding.line}`),
      description: brief(finding.message),
      tooltip: describe.textOf(finding),
      iconPath: icon("comment"),
      command: onClick("squad.showFile", id, finding.path, finding.line),
    }));
    const reasons = (review.testChanges ?? []).map(({ path, reason }) => `On the tests in ${path}: ${reason}`);
    add(
      symbol,
      `${describe.marked(review.reviewer, review)} ${review.verdict}`,
      review.comments,
      review.reviewer,
      [review.comments, ...reasons].join("\n\n"),
    );
    rows.push(...findings);
  }
  for (const { kind, message } of warnings) {
    if (kind === "output") add(icon("info", "descriptionForeground"), message, "", "Note", message);
    else add(icon("warning", doubtful), message, "", "Warning", message);
  }
  if (pullRequest) {
    const label = pullRequest.draft ? "Draft pull request" : "Pull request";
    rows.push({
      label,
      iconPath: icon("github"),
      tooltip: pullRequest.url,
      command: onClick("vscode.open", vscode.Uri.parse(pullRequest.url)),
    });
  }
  return rows;
}

function fileRow(task: Task, file: File): Row {
  const { dir, base } = posix.parse(file.path);
  const { added, removed } = file.left ?? file;
  const status = file.accepted ? "accepted" : file.status !== "modified" && file.status;
  return {
    value: { id: task.id, path: file.path },
    label: base,
    description: dotted(dir, `+${added} -${removed}${file.left ? " left" : ""}`, status),
    tooltip: file.path,
    resourceUri: vscode.Uri.from({ scheme: "squad-file", path: `/${file.path}` }),
    iconPath: vscode.ThemeIcon.File,
    contextValue: task.actions.includes("accept") && !file.accepted ? "acceptFile" : undefined,
    command: onClick("squad.showFile", task.id, file.path),
  };
}
