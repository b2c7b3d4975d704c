import type { FileDiff, Hunk, Task, Test } from "../protocol";
import { isDecided } from "../tasks/describe";

/** One version of a task's diff, as the user is shown it. */
export interface Review {
  /** As it last was with this version. */
  task: Task;
  version: string;
  /** Those that this version changes. */
  paths: string[];
  /** Also has, as unchanged, the files that earlier versions changed, since a tab may still show them. */
  files: Map<string, FileDiff>;
  tests: Test[];
  /** Someone else has changed the task's diff since. */
  outdated: boolean;
  time: number;
}

/** Returns one side of a file. Until the task is decided, the old side has what was accepted, so the rest stands out. */
export function textOf({ task, files }: Review, path: string, after: boolean): string {
  const file = files.get(path);
  if (after || isDecided(task) || !file) return sideOf(file, after);
  const isAccepted = task.files.some((listed) => listed.path === path && listed.accepted);
  return isAccepted ? sideOf(file, true) : (file.withAccepted ?? sideOf(file, false));
}

/** Returns one side of a file, or says why there is none to show. */
export function sideOf(file: FileDiff | undefined, after: boolean): string {
  if (!file) return after ? "The task has been revised since. Open it again from the Tasks view.\n" : "";
  if (file.before === null && file.after === null) return after ? "This binary file changes.\n" : "";
  return (after ? file.after : file.before) ?? "";
}

export interface ShownHunk extends Hunk {
  index: number;
  /** Where it starts on the old side, whose accepted hunks have moved it. */
  oldLine: number;
}

export function hunksLeft({ task, files }: Review, path: string): ShownHunk[] {
  if (isDecided(task)) return [];
  let shift = 0;
  return (files.get(path)?.hunks ?? []).flatMap((hunk, index) => {
    if (!hunk.accepted) return [{ ...hunk, index, oldLine: hunk.beforeLine + shift }];
    shift += hunk.afterCount - hunk.beforeCount;
    return [];
  });
}

/** Reports whether a line is in a run of lines. An empty run stands for the line after it. */
export function holds(first: number, count: number, line: number): boolean {
  return line >= first && line < first + Math.max(count, 1);
}

/** Returns the line of the old side that shows a line of the file before the change. */
export function shownLine({ task, files }: Review, path: string, line: number): number {
  const above = (files.get(path)?.hunks ?? []).filter(
    (hunk) => hunk.accepted && !isDecided(task) && hunk.beforeLine + hunk.beforeCount <= line,
  );
  return above.reduce((shown, hunk) => shown + hunk.afterCount - hunk.beforeCount, line);
}

/** Undoes {@link shownLine}. */
export function originalLine({ task, files }: Review, path: string, shown: number): number {
  return (files.get(path)?.hunks ?? [])
    .filter((hunk) => hunk.accepted && !isDecided(task))
    .reduce(
      (line, hunk) =>
        line < hunk.beforeLine ? line : Math.max(hunk.beforeLine, line - hunk.afterCount + hunk.beforeCount),
      shown,
    );
}
