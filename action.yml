name: splitlint
description: Find data leakage and validation mistakes in Python modelling code.
branding:
  icon: scissors
  color: blue

inputs:
  paths:
    description: Files and folders to check, one a line.
    default: "."
  args:
    description: More options for `splitlint check`, separated by spaces or line breaks.
    default: ""
  output-format:
    description: "`github` annotates the pull request. `sarif` with `output-file` suits code scanning."
    default: github
  output-file:
    description: Write the report to this file instead of the log.
    default: ""
  changed-since:
    description: Report only what changed since this revision. Check out with `fetch-depth` 0.
    default: ""
  summary:
    description: "`true` writes the audit to the job's summary, one line a score."
    default: "false"
  working-directory:
    description: The folder to run in.
    default: "."
  python-version:
    description: The Python that runs splitlint. It need not match the code that is checked.
    default: "3.13"

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: ${{ inputs.python-version }}
        update-environment: false

    # Inputs reach the shell as variables, never as part of the script.
    - name: Run splitlint
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_ARGS: ${{ inputs.args }}
        INPUT_OUTPUT_FORMAT: ${{ inputs.output-format }}
        INPUT_OUTPUT_FILE: ${{ inputs.output-file }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_SUMMARY: ${{ inputs.summary }}
      run: |
        # setup-python was told to leave the environment alone, but its Python needs its own
        # libpython on self-hosted and container runners.
        export LD_LIBRARY_PATH=${PYTHON%/bin/*}/lib${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH}
        venv=$RUNNER_TEMP/splitlint
        "$PYTHON" -I -m venv "$venv"
        scripts=$venv/bin
        [[ -d $scripts ]] || scripts=$venv/Scripts
        "$scripts/pip" install --quiet --disable-pip-version-check "$GITHUB_ACTION_PATH"

        arguments=(--output-format "$INPUT_OUTPUT_FORMAT")
        [[ -z $INPUT_OUTPUT_FILE ]] || arguments+=(--output-file "$INPUT_OUTPUT_FILE")
        [[ -z $INPUT_CHANGED_SINCE ]] || arguments+=(--changed-since "$INPUT_CHANGED_SINCE")
        read -r -a more <<<"${INPUT_ARGS//$'\n'/ }"
        paths=(--)
        while IFS= read -r path; do
          [[ -z $path ]] || paths+=("$path")
        done <<<"$INPUT_PATHS"

        if [[ $INPUT_SUMMARY == true ]]; then
          # Of the options for `check`, these decide which files are read, and with which settings.
          shared=()
          for index in "${!more[@]}"; do
            case ${more[index]} in
              --config | --exclude) shared+=("${more[@]:index:2}") ;;
              --config=* | --exclude=* | --isolated | --force-exclude) shared+=("${more[index]}") ;;
            esac
          done
          # Its errors are in the summary, and `check` meets them too. That decides the job's result.
          "$scripts/splitlint" audit --summary --output-format markdown "${shared[@]}" \
            "${paths[@]}" >>"$GITHUB_STEP_SUMMARY" || true
        fi
        "$scripts/splitlint" check "${arguments[@]}" "${more[@]}" "${paths[@]}"
