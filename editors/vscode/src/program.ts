// Where the `splitlint` program is.

import { homedir } from "node:os";
import * as path from "node:path";
import { PVSC_EXTENSION_ID, PythonExtension } from "@vscode/python-extension";
import { extensions, type LogOutputChannel, workspace } from "vscode";
import which from "which";

const NAME = "splitlint";
const SCRIPTS = process.platform === "win32" ? "Scripts" : "bin";
const ENVIRONMENTS = [".venv", "venv"];

/** The program that a setting names. A bare name is looked up on PATH, as a shell would. */
export function namedProgram(setting: string): Promise<string | null> {
  const root = workspace.workspaceFolders?.[0]?.uri.fsPath ?? homedir();
  const name = setting
    .replace(/^~(?=[/\\])/, () => homedir())
    .replaceAll("${workspaceFolder}", () => root);
  return executable(name === path.basename(name) ? name : path.resolve(root, name));
}

/** The program in the workspace's environment, or else on PATH. */
export async function installedProgram(
  python: PythonExtension | undefined,
  log: LogOutputChannel,
): Promise<string | null> {
  const folders = (workspace.workspaceFolders ?? []).flatMap((folder) =>
    ENVIRONMENTS.map((name) => path.join(folder.uri.fsPath, name)),
  );
  const selected = python ? await selectedEnvironments(python, log) : [];
  const candidates = [...selected, ...folders].map((prefix) => path.join(prefix, SCRIPTS, NAME));
  for (const candidate of [...candidates, NAME]) {
    const program = await executable(candidate);
    if (program) {
      return program;
    }
    log.info(`Not found: ${candidate === NAME ? `${NAME} on PATH` : candidate}`);
  }
  return null;
}

/** The Python extension is optional, so its failure is only logged. */
export async function pythonExtension(log: LogOutputChannel): Promise<PythonExtension | undefined> {
  try {
    return extensions.getExtension(PVSC_EXTENSION_ID) && (await PythonExtension.api());
  } catch (error) {
    log.warn(`The Python extension did not start: ${error}`);
    return undefined;
  }
}

async function selectedEnvironments(
  { environments }: PythonExtension,
  log: LogOutputChannel,
): Promise<string[]> {
  const prefixes = [];
  for (const folder of workspace.workspaceFolders ?? [undefined]) {
    try {
      const selected = environments.getActiveEnvironmentPath(folder?.uri);
      prefixes.push((await environments.resolveEnvironment(selected))?.executable.sysPrefix);
    } catch (error) {
      log.warn(`The Python extension gave no interpreter: ${error}`);
    }
  }
  return prefixes.filter((prefix): prefix is string => Boolean(prefix));
}

function executable(name: string): Promise<string | null> {
  // Windows needs a shell to start a .bat or .cmd file.
  return which(name, { nothrow: true, pathExt: ".EXE" });
}
