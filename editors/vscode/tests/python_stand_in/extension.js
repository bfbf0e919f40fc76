// The part of the Python extension's API that splitlint uses. A setting selects the environment.

const { workspace } = require("vscode");

exports.activate = () => ({
  environments: {
    getActiveEnvironmentPath: () => ({ path: workspace.getConfiguration("standIn").environment }),
    resolveEnvironment: async ({ path }) => ({ executable: { sysPrefix: path } }),
    onDidChangeActiveEnvironmentPath: workspace.onDidChangeConfiguration,
  },
});
