// Keeps one server running, or says why there is none. Every feature is the server's.

import type { PythonExtension } from "@vscode/python-extension";
import { commands, type ExtensionContext, type StatusBarItem, window, workspace } from "vscode";
import { installedProgram, namedProgram, pythonExtension } from "./program";
import { Server } from "./server";

const SETTING = "splitlint.path";
const RESTART = "splitlint.restart";
const SHOW_LOG = "splitlint.showLog";
const NOT_INSTALLED =
  "splitlint was not found in the workspace's environment or on PATH. It is not on PyPI: " +
  `run "pip install path/to/clone" on a clone of its repository, or set ${SETTING}.`;
const BUTTONS: Record<string, [command: string, ...parameters: string[]]> = {
  "Try Again": [RESTART],
  "Open Setting": ["workbench.action.openSettings", SETTING],
  "Show Log": [SHOW_LOG],
};

let server: Server | undefined;
let lastTurn = Promise.resolve();

export function activate({ subscriptions }: ExtensionContext): void {
  const log = window.createOutputChannel("splitlint", { log: true });
  const status = window.createStatusBarItem("status");
  status.name = "splitlint";
  let python: PythonExtension | undefined;

  async function start(keepsSameProgram: boolean): Promise<void> {
    // Even PATH, or the selected interpreter, can lead into the workspace.
    if (!workspace.isTrusted) {
      const detail = "No file is checked until you trust this workspace.";
      return showStatus(status, "workspace not trusted", detail, "workbench.trust.manage");
    }
    const setting = workspace.getConfiguration().get<string>(SETTING)?.trim();
    if (!setting && !python && (python = await pythonExtension(log))) {
      subscriptions.push(python.environments.onDidChangeActiveEnvironmentPath(update));
    }
    const program = await (setting ? namedProgram(setting) : installedProgram(python, log));
    if (keepsSameProgram && server?.isRunning(program)) {
      return;
    }
    await server?.stop();
    server = undefined;
    status.hide();
    if (!program) {
      const detail = `${SETTING} is ${literal(setting)}, which is not a program that can be run.`;
      return complain(status, "not found", setting ? detail : NOT_INSTALLED);
    }
    const failure = `${literal(program)} did not start, or keeps stopping. The log has its output.`;
    server = new Server(program, log, () => complain(status, "stopped", failure));
  }

  function inTurn(work: () => Promise<void>): Promise<void> {
    lastTurn = lastTurn.then(work).catch((error) => {
      log.error(error);
      complain(status, "stopped", "splitlint could not be started. The log has the cause.");
    });
    return lastTurn;
  }

  const restart = () => inTurn(() => start(false));
  const update = () => inTurn(() => start(true));

  subscriptions.push(
    log,
    status,
    commands.registerCommand(RESTART, restart),
    commands.registerCommand(SHOW_LOG, () => log.show()),
    workspace.onDidGrantWorkspaceTrust(update),
    workspace.onDidChangeWorkspaceFolders(restart),
    workspace.onDidChangeConfiguration((event) => event.affectsConfiguration(SETTING) && update()),
  );
  void restart();
}

export async function deactivate(): Promise<void> {
  await lastTurn;
  await server?.stop();
}

/** Stays after a message is closed, so that no findings is not taken for no leaks. */
function showStatus(status: StatusBarItem, summary: string, detail: string, command: string): void {
  status.text = `$(warning) splitlint: ${summary}`;
  status.tooltip = detail;
  status.command = command;
  status.show();
}

function complain(status: StatusBarItem, summary: string, detail: string): void {
  showStatus(status, summary, detail, RESTART);
  void window
    .showErrorMessage(detail, ...Object.keys(BUTTONS))
    .then((choice) => choice && commands.executeCommand(...BUTTONS[choice]));
}

/** A message makes a link of `[text](command:name)`, and has no way to escape one. */
function literal(text = ""): string {
  return `"${text.replaceAll("](", "] (")}"`;
}
