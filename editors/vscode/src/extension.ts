import * as vscode from "vscode";
import { registerCheck } from "./check";
import { registerCodeActions } from "./codeActions";
import { registerConversation } from "./conversation/view";
import { Drafts } from "./drafts";
import { Keys } from "./keys";
import { Models } from "./models";
import { registerNotices } from "./notices";
import { Reader } from "./reader";
import { registerAccept } from "./review/accept";
import { registerAttempts } from "./review/attempts";
import { registerComments } from "./review/comments";
import { registerHunks } from "./review/hunks";
import { registerLensSetting } from "./review/lensSetting";
import { Reviews } from "./review/reviews";
import { Server } from "./server";
import type { Services } from "./services";
import { registerTaskActions } from "./tasks/actions";
import { registerDelegate } from "./tasks/delegate";
import { registerLog } from "./tasks/log";
import { registerNews } from "./tasks/news";
import { registerPlans } from "./tasks/plans";
import { registerQuestions } from "./tasks/questions";
import { registerStatusBar } from "./tasks/statusBar";
import { Tasks } from "./tasks/store";
import { registerSkillsView } from "./views/skills";
import { registerSquadsView } from "./views/squads";
import { registerTasksView } from "./views/tasks";
import { registerToolsView } from "./views/tools";
import { registerWikiView } from "./views/wiki";

const features = [
  registerDelegate,
  registerCheck,
  registerCodeActions,
  registerTaskActions,
  registerNotices,
  registerQuestions,
  registerPlans,
  registerNews,
  registerLog,
  registerStatusBar,
  registerAccept,
  registerAttempts,
  registerHunks,
  registerLensSetting,
  registerComments,
  registerConversation,
  registerTasksView,
  registerSquadsView,
  registerSkillsView,
  registerWikiView,
  registerToolsView,
];

let server: Server | undefined;

export function activate(context: vscode.ExtensionContext): void {
  const keys = new Keys(context.secrets);
  server = new Server(context, keys);
  const tasks = new Tasks(server);
  const services: Services = {
    context,
    server,
    tasks,
    models: new Models(context, server, keys),
    reviews: new Reviews(context, server, tasks),
    drafts: new Drafts(context.workspaceState),
    reader: new Reader(context),
  };
  context.subscriptions.push(...features.flatMap((register) => register(services)));
  void server.restart();
}

export async function deactivate(): Promise<void> {
  await server?.stop();
}
