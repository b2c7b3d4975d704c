import * as vscode from "vscode";
import type { Task, Test } from "../protocol";
import type { Services } from "../services";
import { blocks, colorOf, good, isActive, tokensOf } from "../tasks/describe";
import { count, dotted, oneLine } from "../text";
import { proofScheme, proofUri } from "./places";
import type { Review } from "./review";

/** What half of a diff shows between both side bars, as a new window has them. VS Code may not wrap the left half. */
const width = 41;
const maxTests = 20;
const maxWords = 300;

interface Line {
  text: string;
  /** Makes a link of the first place where the line has these words. */
  link?: { words: string; command: string; args: unknown[] };
  /** It speaks against the change, or casts doubt on it. */
  against?: boolean;
}

/** Heads a review with its proof, as a diff: the red side has what fails or objects, and the green side the rest. */
export function registerProof({ tasks, reviews }: Services): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<vscode.Uri>();

  function linesOf({ fragment }: vscode.Uri, review: Review): Line[] {
    const lines = withChange(review, tasks.get(review.task.id) ?? review.task);
    if (fragment === "after") return lines.filter(({ against }) => !against);
    return [...lines.filter(({ against }) => against), ...without(review)];
  }

  async function provideTextDocumentContent(uri: vscode.Uri): Promise<string> {
    const lines = linesOf(uri, await reviews.load(uri.query));
    return lines.map(({ text }) => text).join("\n");
  }

  function provideDocumentLinks({ uri }: vscode.TextDocument): vscode.DocumentLink[] {
    const review = reviews.shown(uri.query);
    return (review ? linesOf(uri, review) : []).flatMap(({ text, link }, row) => {
      if (!link) return [];
      const start = text.indexOf(link.words);
      const query = encodeURIComponent(JSON.stringify(link.args));
      const target = vscode.Uri.from({ scheme: "command", path: link.command, query });
      return { range: new vscode.Range(row, start, row, start + link.words.length), target, tooltip: "Open" };
    });
  }

  return [
    vscode.workspace.registerTextDocumentContentProvider(proofScheme, {
      provideTextDocumentContent,
      onDidChange: changed.event,
    }),
    vscode.languages.registerDocumentLinkProvider({ scheme: proofScheme }, { provideDocumentLinks }),
    reviews.onDidChange((id) => {
      if (reviews.shown(id)) for (const side of ["before", "after"] as const) changed.fire(proofUri(id, side));
    }),
  ];
}

function without({ task: { proof }, tests }: Review): Line[] {
  const failed = new Set([...(proof?.fixed ?? []), ...(proof?.stillFailing ?? [])]);
  const lines = tests.slice(0, maxTests).flatMap(({ name }) => (failed.has(name) ? `✗ ${oneLine(name)}` : []));
  return lines.length > 0 ? ["Without the change:", ...lines].map((text) => ({ text })) : [];
}

function withChange({ task, tests, outdated }: Review, now: Task): Line[] {
  const { id, proof, check } = task;
  const at = (words: string, path?: string, line?: number) =>
    path ? { words, command: "squad.showFile", args: [id, path, line] } : undefined;
  const testLine = ({ name, group, path, line }: Test): Line => {
    const against = !group.startsWith("Fixed");
    const text = `${against ? "✗" : "✓"} ${oneLine(name)} (${group.toLowerCase()})`;
    return { text, against, link: at(oneLine(name), path, line) };
  };
  const reopen = { words: "Open it again", command: "squad.show", args: [{ id }] };
  const isGood = ["ready", "accepted", "done"].includes(now.state);
  const summary = proof?.summary ?? (check ? `The check ${check.passed ? "passed" : "failed"}` : "No check has run");
  return [
    ...(outdated ? [{ text: "⚠ This diff has changed. Open it again", link: reopen, against: true }] : []),
    ...(isGood ? [] : wrapped("", isActive(now) ? "The squad is at work on this again" : now.state, true)),
    ...wrapped("", summary, proof ? colorOf(proof) !== good : !check?.passed),
    ...tests.slice(0, maxTests).map(testLine),
    ...(tests.length > maxTests ? [{ text: `  and ${count(tests.length - maxTests, "more test")}` }] : []),
    ...task.reviews.flatMap((review) => {
      const { reviewer, verdict, approved, comments, findings } = review;
      const against = !approved || blocks(review);
      return [
        ...wrapped(against ? "✗" : "✓", `${reviewer} ${verdict}${approved ? "" : `: ${comments}`}`, against),
        ...findings.flatMap(({ path, line, message }) => {
          const place = `${oneLine(path)}:${line}`;
          return [{ text: `  ${place}`, link: at(place, path, line), against }, ...wrapped("   ", message, against)];
        }),
      ];
    }),
    ...task.warnings.filter(({ kind }) => kind !== "output").flatMap(({ message }) => wrapped("⚠", message, true)),
    ...wrapped("", dotted(isGood && now.state, task.extent), false),
    ...wrapped("", tokensOf(task), false),
  ];
}

/** Indents all lines but the first, so that nobody's words can pass for a line of their own. */
function wrapped(mark: string, words: string, against: boolean): Line[] {
  const text = oneLine(words, maxWords);
  const indent = " ".repeat(Math.max(mark.length + 1, 2));
  const rows = text.match(new RegExp(`\\S.{0,${width - indent.length - 1}}(?= |$)|\\S+`, "gu")) ?? [];
  return rows.map((row, i) => ({ text: (i > 0 ? indent : mark && `${mark} `) + row, against }));
}
