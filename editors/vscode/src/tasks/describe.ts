import { ThemeColor, ThemeIcon } from "vscode";
import type { Finding, Proof, Review, State, Task } from "../protocol";
import { compact, dotted, inert } from "../text";

export function isActive(task: Task): boolean {
  return task.actions.includes("cancel");
}

export function isDecided(task: Task): boolean {
  return task.state === "accepted" || task.state === "discarded";
}

export function needsUser(task: Task): boolean {
  return task.question !== undefined || task.state === "ready" || task.state === "vetoed";
}

/** Says which commands to offer for a task, by the last part of their ids. */
export function offers(task: Task) {
  const can = (action: string) => task.actions.includes(action);
  const hasPlan = task.question?.plan === true;
  return {
    show: true,
    log: true,
    answer: can("answer"),
    readPlan: hasPlan,
    approvePlan: hasPlan,
    sendBack: hasPlan,
    steer: can("steer"),
    attempts: task.attempts !== undefined && !task.expired,
    followUp: can("revise") && task.state === "accepted",
    cancel: can("cancel"),
    accept: can("accept"),
    override: task.override !== undefined && task.state === "vetoed",
    acceptUnfinished: task.override !== undefined && task.state !== "vetoed",
    revise: can("revise") && task.state !== "accepted",
    restore: can("restore"),
    discard: can("discard"),
    pullRequest: can("pr"),
    revert: can("revert"),
  };
}

export type Verb = keyof ReturnType<typeof offers>;

/** Lists a task's commands, for the `when` clauses of menus. Of those that accept, it has the one whose name fits. */
export function menuOf(task: Task): string {
  return Object.entries({ ...offers(task), ...(task.override && { accept: false }) })
    .flatMap(([verb, offered]) => (offered ? [verb] : []))
    .join(" ");
}

export function titleOf(task: Task): string {
  return inert(task.title);
}

export function icon(id: string, color?: string): ThemeIcon {
  return new ThemeIcon(id, color === undefined ? undefined : new ThemeColor(color));
}

export const good = "charts.green";
export const bad = "list.errorForeground";
export const doubtful = "list.warningForeground";

const icons: Record<State, ThemeIcon> = {
  queued: icon("clock"),
  running: icon("loading~spin"),
  waiting: icon("watch"),
  reviewing: icon("loading~spin"),
  ready: icon("git-pull-request", good),
  vetoed: icon("circle-slash", bad),
  done: icon("pass"),
  failed: icon("error", bad),
  cancelled: icon("stop-circle"),
  accepted: icon("git-merge", "charts.purple"),
  discarded: icon("trash"),
};

export function iconOf(task: Pick<Task, "state" | "question">): ThemeIcon {
  return task.question ? icon("question", doubtful) : icons[task.state];
}

export function marked(name: string, { lead, qa }: { lead?: boolean; qa?: boolean }): string {
  return [name, lead && "⭐", qa && "🛡️"].filter(Boolean).join(" ");
}

/** Reports whether a review keeps its task from being ready. */
export function blocks(review: Review): boolean {
  return review.veto && (!review.approved || review.unjustified !== undefined);
}

export function objectionsTo({ proof, check, reviews }: Task): string[] {
  const faults = reviews
    .filter(blocks)
    .map((review) => `${review.reviewer}: ${review.approved ? review.verdict : review.comments}`);
  if (proof) return proof.level === "failed" || proof.changedFiles ? [`${proof.summary}.`, ...faults] : faults;
  return check && !check.passed ? [`The check failed: ${check.command}`, ...faults] : faults;
}

export function colorOf(proof: Proof): string {
  if (proof.level === "failed") return bad;
  return proof.stale || proof.changedFiles || proof.level === "unchecked" ? doubtful : good;
}

export function levelOf({ proof }: Task): string | undefined {
  return proof?.stale ? `${proof.level} (stale)` : proof?.level;
}

/** Returns a finding's words, and the command that shows it. */
export function textOf({ message, command, output }: Finding): string {
  return command ? `${message}\n\n$ ${command}\n${output ?? ""}`.trimEnd() : message;
}

export function tokensOf({ usage }: Task): string {
  return dotted(`${compact(usage.inputTokens + usage.outputTokens)} tokens`, usage.costText);
}

export function elapsedOf(task: Task): string {
  const seconds = Math.max(0, Math.round((Date.now() - Date.parse(task.started)) / 1000));
  return seconds < 60 ? `${seconds}s` : `${Math.floor(seconds / 60)}m ${seconds % 60}s`;
}
