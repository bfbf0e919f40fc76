// One run of `splitlint server`, and the client that speaks to it.

import type { Disposable, LogOutputChannel } from "vscode";
import { CloseAction, LanguageClient, RevealOutputChannelOn } from "vscode-languageclient/node";
import { forwardNotebookFixes } from "./notebooks";

// Other schemes, such as the old side of a git diff, are not the user's present code.
const DOCUMENTS = [
  ...["file", "untitled", "vscode-notebook-cell"].map((scheme) => ({ scheme, language: "python" })),
  // By name, as Quarto is a language only with its own extension. The server skips plain Markdown.
  { scheme: "file", pattern: "**/*.{qmd,md}" },
];

export class Server {
  private readonly client: LanguageClient;
  private readonly notebookFixes: Disposable;
  private state: "starting" | "started" | "stopped" = "starting";

  /** `onFailure` is called if the program does not start, or keeps crashing. */
  constructor(
    private readonly program: string,
    private readonly log: LogOutputChannel,
    onFailure: () => void,
  ) {
    const fail = () => {
      if (this.state !== "stopped") {
        this.state = "stopped";
        onFailure();
      }
    };
    // The server itself asks to be told of changes to modules and settings files.
    this.client = new QuietClient(
      "splitlint",
      { command: program, args: ["server"] },
      {
        documentSelector: DOCUMENTS,
        outputChannel: log,
        revealOutputChannelOn: RevealOutputChannelOn.Never,
        initializationFailedHandler: () => false,
        errorHandler: {
          error: (...details) => standard.error(...details),
          closed: async () => {
            if (this.state === "started") {
              const result = await standard.closed();
              if (result.action === CloseAction.Restart) {
                return result;
              }
            }
            fail();
            return { action: CloseAction.DoNotRestart, handled: true };
          },
        },
      },
    );
    const standard = this.client.createDefaultErrorHandler();
    this.notebookFixes = forwardNotebookFixes(this.client);
    log.info(`Starting ${program}`);
    // Not awaited, so that a program which never answers can still be replaced.
    this.client.start().then(() => {
      if (this.state === "starting") {
        this.state = "started";
      } else {
        void this.stop();
      }
    }, fail);
  }

  isRunning(program: string | null): boolean {
    return program === this.program && this.state !== "stopped";
  }

  async stop(): Promise<void> {
    this.state = "stopped";
    this.notebookFixes.dispose();
    try {
      await this.client.dispose();
    } catch (error) {
      // The client then ends the process by force.
      this.log.info(`The server did not stop by itself: ${error}`);
    }
  }
}

/** Keeps the protocol's errors in the log, since the extension shows one message of its own. */
class QuietClient extends LanguageClient {
  override error(message: string, data?: unknown): void {
    super.error(message, data, false);
  }
}
