import * as vscode from "vscode";
import { type Action, execute } from "../commands";
import { notice } from "../notices";
import type { Question, Task } from "../protocol";
import type { Draft, Request } from "../request/box";
import type { Services } from "../services";
import { closeTabsOf } from "../tabs";
import { brief } from "../text";
import { taskCommand } from "./command";
import { titleOf } from "./describe";

// What a notification shows without cutting.
const maxQuestion = 240;
const maxChoice = 24;
const maxChoices = 3;
/** Of the questions that wait when a window opens. The status bar counts them all. */
const maxOldNotices = 3;

export function registerQuestions(services: Services): vscode.Disposable[] {
  const { tasks, box, reader } = services;
  /** What is on screen for each task's question. It goes once that is answered, here or elsewhere. */
  const shown = new Map<string, vscode.Disposable>();
  const opened = Date.now();

  function withdraw(id: string): void {
    shown.get(id)?.dispose();
    shown.delete(id);
  }

  async function send(task: Task, { id }: Question, text: string, attachments?: Draft["attachments"]): Promise<void> {
    await tasks.call("answer", { id: task.id, question: id, text, attachments });
  }

  function announce(task: Task, question: Question): vscode.Disposable {
    const open = () => execute("squad.answer", task);
    if (question.tool) {
      const [text, show] = isAboutHost(question)
        ? [`“${titleOf(task)}” waits. ${firstLine(question)}`, "Show the Command"]
        : [`${question.agent} needs your approval to use ${question.tool}, for “${titleOf(task)}”.`, "Show the Call"];
      return notice(text, [show, open], ["Deny", () => send(task, question, "deny")]);
    }
    if (question.plan) return notice(`${question.agent} has a plan for “${titleOf(task)}”.`, ["Read the Plan", open]);
    const { text, choices } = question;
    const fits =
      text.length <= maxQuestion &&
      choices.length <= maxChoices &&
      choices.every((choice) => choice.length <= maxChoice);
    const links = (fits ? choices : []).map((choice): Action => [brief(choice), () => send(task, question, choice)]);
    const subject = question.cost ? `“${titleOf(task)}” waits.` : `${question.agent} asks, for “${titleOf(task)}”:`;
    return notice(`${subject} ${brief(text, maxQuestion)}`, ["Answer…", open], ...links);
  }

  async function answer(task: Task, question: Question): Promise<void> {
    const title = `${question.agent} asks, for “${task.title}”`;
    const isCut = question.text.length > maxQuestion || (question.text.includes("\n") && !question.cost);
    if (isCut) await reader.show(title, question.text);
    const prompt = brief(question.text, maxQuestion);
    if (question.choices.length > 0) {
      const items = question.choices.map((choice) => ({ label: brief(choice, Infinity), choice }));
      const other = { label: question.cost ? "$(edit) Another cap…" : "$(edit) Something else…", choice: "" };
      const picked = await vscode.window.showQuickPick([...items, other], {
        title: `${brief(title, Infinity)}: ${prompt}`,
      });
      if (!picked) return;
      if (picked !== other) return send(task, question, picked.choice);
    }
    await box.open({
      key: `answer.${task.id}`,
      title,
      about: prompt,
      placeholder: question.cost ? "A new cap, in dollars" : "Your answer",
      button: "Answer",
      send: ({ text, attachments }) => send(task, question, text, attachments),
    });
  }

  /** The plan has code lenses too, but the user may have turned those off. */
  async function readPlan(task: Task, question: Question): Promise<void> {
    await execute("squad.readPlan", task);
    if (tasks.get(task.id)?.question?.id !== question.id) return;
    withdraw(task.id);
    const asked = notice(
      `Go ahead with the plan for “${titleOf(task)}”? You can edit it first.`,
      ["Send Back…", () => execute("squad.sendBack", task)],
      ["Approve Plan", () => execute("squad.approvePlan", task)],
    );
    shown.set(task.id, asked);
  }

  /** Allow is offered nowhere else, so that nobody allows a call that they were not shown. */
  async function approve(task: Task, question: Question, tool: string): Promise<void> {
    const tab = `${tool} (${task.id}, call ${question.id})`;
    const uri = await reader.show(tab, question.text);
    if (tasks.get(task.id)?.question?.id !== question.id) return closeTabsOf(uri);
    const why: Request = {
      key: `answer.${task.id}`,
      title: `Deny the call for “${task.title}”`,
      about: `${question.agent} goes on without it.`,
      placeholder: "Say why, if you like",
      button: "Deny",
      mayBeEmpty: true,
      send: ({ text, attachments }) => send(task, question, text ? `deny: ${text}` : "deny", attachments),
    };
    withdraw(task.id);
    const asked = notice(
      isAboutHost(question)
        ? `${firstLine(question)} The command is in the tab “${tab}”.`
        : `May ${question.agent} make the call in the tab “${tab}”?`,
      ["Deny…", () => box.open(why)],
      ["Allow", () => send(task, question, "allow")],
      [`Always ${question.always ?? "in this task"}`, () => send(task, question, "always")],
    );
    shown.set(task.id, vscode.Disposable.from(asked, { dispose: () => closeTabsOf(uri) }));
  }

  return [
    tasks.onDidChange(({ task, before }) => {
      if (task.question?.id === before?.question?.id) return;
      withdraw(task.id);
      if (shown.size >= maxOldNotices && Date.parse(task.updated) < opened) return;
      if (task.question) shown.set(task.id, announce(task, task.question));
    }),
    tasks.onDidDrop(withdraw),
    taskCommand(services, "answer", (task) => {
      const { question } = task;
      if (!question) throw new Error("That question has been answered already.");
      if (question.plan) return readPlan(task, question);
      return question.tool ? approve(task, question, question.tool) : answer(task, question);
    }),
  ];
}

function isAboutHost({ tool }: Question): boolean {
  return tool === "network";
}

function firstLine({ text }: Question): string {
  return brief(text.split("\n", 1).join(), maxQuestion);
}
