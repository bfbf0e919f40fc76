// On save, VS Code asks only a notebook's first cell for its fixes, and that cell is often a title.

import { CodeActionKind, type Disposable, languages, Range, workspace } from "vscode";
import { CodeActionRequest, type LanguageClient } from "vscode-languageclient/node";

const FIX_NOTEBOOK = CodeActionKind.Notebook.append("source.fixAll.splitlint");

/** Passes that request on to the first Python cell, since the server hears of no other kind. */
export function forwardNotebookFixes(client: LanguageClient): Disposable {
  return languages.registerCodeActionsProvider(
    { scheme: "vscode-notebook-cell" },
    {
      provideCodeActions(document, _range, context, token) {
        if (document.languageId === "python" || !context.only?.contains(FIX_NOTEBOOK)) {
          return [];
        }
        const code = workspace.notebookDocuments
          .map((notebook) => notebook.getCells().map((cell) => cell.document))
          .find((cells) => cells.includes(document))
          ?.find((cell) => cell.languageId === "python");
        const provider = code && client.getFeature(CodeActionRequest.method).getProvider(code);
        return code && provider?.provideCodeActions(code, new Range(0, 0, 0, 0), context, token);
      },
    },
    { providedCodeActionKinds: [FIX_NOTEBOOK] },
  );
}
