import * as vscode from "vscode";
import { command, once } from "../commands";
import type { Services } from "../services";
import { afterScheme, cursorInDiff, isSide, type Place, placeOf, startOf } from "./places";
import { holds, hunksLeft, type ShownHunk } from "./review";
import type { Reviews } from "./reviews";

/** A file of one version of a diff, or one of its hunks. */
export interface Part extends Place {
  version?: string;
  index?: number;
}

/** The lines of one change, and what can be done with it. */
interface Choice {
  line: number;
  count: number;
  commands: vscode.Command[];
}

/** Hints that start here still show in half of a laptop's window. VS Code does not say how wide an editor is. */
const maxColumn = 32;

/**
 * Offers Accept and Reject at each change that is left. VS Code hides code lenses in diffs unless the user
 * has asked for them, so they are otherwise inlay hints. A hover has them too, for a plain click.
 */
export function registerHunks({ tasks, reviews }: Services): vscode.Disposable[] {
  const changed = new vscode.EventEmitter<void>();
  const showsLenses = () => vscode.workspace.getConfiguration("diffEditor").get("codeLens") === true;

  function choicesIn({ uri, isDirty }: vscode.TextDocument): Choice[] {
    const place = placeOf(uri);
    const [task, review] = [tasks.get(place.id), reviews.shown(place.id)];
    if (isDirty || !review || review.outdated || !task?.actions.includes("accept")) return [];
    const choice = (line: number, count: number, noun: string, index?: number): Choice => ({
      line,
      count,
      commands: ["Accept", "Reject"].map((verb) => ({
        title: `${verb} ${noun}`,
        command: `squad.${verb.toLowerCase()}${noun}`,
        arguments: [{ value: { ...place, version: review.version, index } satisfies Part }],
      })),
    });
    if (review.files.get(place.path)?.hunks.length)
      return hunksLeft(review, place.path).map((hunk) => choice(hunk.afterLine, hunk.afterCount, "Hunk", hunk.index));
    return task.files.some((file) => file.path === place.path && !file.accepted) ? [choice(1, 1, "File")] : [];
  }

  function provideCodeLenses(document: vscode.TextDocument): vscode.CodeLens[] {
    return choicesIn(document).flatMap(({ line, commands }) =>
      commands.map((command) => new vscode.CodeLens(document.validateRange(startOf(line)), command)),
    );
  }

  function provideInlayHints(document: vscode.TextDocument): vscode.InlayHint[] {
    return (showsLenses() ? [] : choicesIn(document)).flatMap((choice, i, all) => {
      const position = placeInView(document, choice, all[i + 1]);
      const isAtEnd = position.isEqual(document.lineAt(position).range.end);
      return choice.commands.map((command) => ({
        position,
        label: [{ value: command.title.split(" ", 1).join(), command }],
        paddingLeft: isAtEnd,
        paddingRight: !isAtEnd,
      }));
    });
  }

  function provideHover(document: vscode.TextDocument, { line }: vscode.Position): vscode.Hover | undefined {
    const commands = choicesIn(document).find((choice) => holds(choice.line, choice.count, line + 1))?.commands;
    if (!commands) return undefined;
    const links = new vscode.MarkdownString(commands.map(linkTo).join(" · "));
    links.isTrusted = { enabledCommands: commands.map(({ command }) => command) };
    return new vscode.Hover(links, document.lineAt(line).range);
  }

  const selector = { scheme: afterScheme };
  return [
    reviews.onDidChange(() => changed.fire()),
    vscode.workspace.onDidChangeTextDocument(({ document }) => isSide(document.uri) && changed.fire()),
    // VS Code asks for the hints of the lines in view, which are few before a diff is laid out.
    vscode.window.onDidChangeTextEditorVisibleRanges(
      ({ textEditor }) => isSide(textEditor.document.uri) && changed.fire(),
    ),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("diffEditor") && changed.fire()),
    vscode.languages.registerCodeLensProvider(selector, { provideCodeLenses, onDidChangeCodeLenses: changed.event }),
    vscode.languages.registerInlayHintsProvider(selector, { provideInlayHints, onDidChangeInlayHints: changed.event }),
    vscode.languages.registerHoverProvider(selector, { provideHover }),
  ];
}

/** Returns the end of a short line at the top of a change or just below it, or else the start of its code. */
function placeInView(document: vscode.TextDocument, { line, count }: Choice, next?: Choice): vscode.Position {
  const lineAt = (number: number) => document.lineAt(Math.min(number, document.lineCount) - 1);
  const fits = (text: string) => text.replaceAll("\t", "    ").replace(/[^ -~]/g, "  ").length <= maxColumn;
  // A line that also touches the next change could pass for that one's.
  const last = next?.line === line + count + 1 ? line + count - 1 : line + count;
  const short = [line, line + 1, line + 2].find((at) => (at === line || at <= last) && fits(lineAt(at).text));
  if (short) return lineAt(short).range.end;
  const { range, text, firstNonWhitespaceCharacterIndex: indent } = lineAt(line);
  return range.start.translate(0, fits(text.slice(0, indent)) ? indent : 0);
}

/** A bracket in a file's name would end the link. */
function linkTo({ title, command, arguments: args }: vscode.Command): string {
  const query = encodeURIComponent(JSON.stringify(args)).replaceAll("(", "%28").replaceAll(")", "%29");
  return `[${title}](command:${command}?${query})`;
}

/** Registers `squad.VERBFile` and `squad.VERBHunk`. A row or a link names its part, and a menu at most a file. */
export function partCommands(reviews: Reviews, verb: string, run: (part: Part) => Promise<void>): vscode.Disposable[] {
  const register = (noun: string, find: (uri?: vscode.Uri) => Part) =>
    command(`squad.${verb}${noun}`, (given?: { value: Part } | vscode.Uri) => {
      const part = given && "value" in given ? given.value : find(given);
      return once([verb, part], () => run(part));
    });
  return [
    register("File", (uri) => placeOf(uri && isSide(uri) ? uri : cursorInDiff().document.uri)),
    register("Hunk", () => hunkAtCursor(reviews)),
  ];
}

function hunkAtCursor(reviews: Reviews): Part {
  const { document, line } = cursorInDiff();
  if (document.isDirty) throw new Error("Save your edit first, since it changes the hunks.");
  const place = placeOf(document.uri);
  const review = reviews.shown(place.id);
  const holdsCursor = (hunk: ShownHunk) =>
    document.uri.scheme === afterScheme
      ? holds(hunk.afterLine, hunk.afterCount, line)
      : holds(hunk.oldLine, hunk.beforeCount, line);
  const hunk = review && hunksLeft(review, place.path).find(holdsCursor);
  if (!hunk)
    throw new Error(
      "The cursor is not in a hunk that is left. An added or deleted file is accepted or rejected whole.",
    );
  return { ...place, version: review.version, index: hunk.index };
}

/** Names a part in a request. */
export function paramsOf({ path, index }: Part): { paths: string[] } | { hunks: { path: string; index: number }[] } {
  return index === undefined ? { paths: [path] } : { hunks: [{ path, index }] };
}
