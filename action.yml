name: skillkeep
description: Restore and check a project's Agent Skills, review a pull request's change to them, or open one that updates them.

inputs:
  job:
    description: '"check", "review" or "update".'
    default: check
  working-directory:
    description: The folder with skillkeep.lock.
    default: .
  strict:
    description: For "check". Also fail on skills that are not locked.
    default: "false"
  cache:
    description: For "check". Keep the sources that need no credentials in the Actions cache.
    default: "true"
  token:
    description: For "review" and "update". It is sent to GitHub's API alone.
    default: ${{ github.token }}

outputs:
  needs-consent:
    description: For "review" and "update". Whether anything in the change needs consent.
    value: ${{ steps.publish.outputs.needs-consent }}
  pull-request:
    description: For "update". The number of the open pull request, if there is one.
    value: ${{ steps.publish.outputs.pull-request }}

# Values reach the scripts as variables, never as their text.
runs:
  using: composite
  steps:
    - name: Check the inputs
      shell: bash
      env:
        JOB: ${{ inputs.job }}
        STRICT: ${{ inputs.strict }}
        CACHE: ${{ inputs.cache }}
      run: |
        refuse() { echo "::error title=skillkeep::$1"; exit 1; }
        [[ $GITHUB_EVENT_NAME != pull_request_target ]] ||
          refuse "pull_request_target gives a fork's files your secrets. Use pull_request."
        [[ $JOB =~ ^(check|review|update)$ ]] || refuse 'The input "job" is check, review or update.'
        [[ "$STRICT $CACHE" =~ ^(true|false)\ (true|false)$ ]] || refuse 'The inputs "strict" and "cache" are true or false.'
        [[ $JOB != review || $GITHUB_EVENT_NAME == pull_request ]] || refuse 'The job "review" needs the event pull_request.'

    # It uses the runner's Node: actions/setup-node would change the job's own, and run npm and yarn in the project.
    - name: Install skillkeep
      shell: bash
      working-directory: ${{ github.action_path }}
      run: |
        if [[ ! -f dist/cli/main.cjs ]]; then
          if ! node -e 'const [a, b] = process.versions.node.split("."); process.exit(a * 1000 + +b < 20019 ? 1 : 0)'; then
            echo '::error title=skillkeep::It needs Node 20.19 or later on the PATH.'
            exit 1
          fi
          npm ci --ignore-scripts --include=dev --no-audit --no-fund --loglevel=error
          npm run --silent build
        fi
        mkdir -p "$RUNNER_TEMP/skillkeep-bin"
        printf '#!/usr/bin/env bash\nexec %q %q "$@"\n' "$(command -v node)" "$PWD/dist/cli/main.cjs" >"$RUNNER_TEMP/skillkeep-bin/skillkeep"
        chmod +x "$RUNNER_TEMP/skillkeep-bin/skillkeep"
        echo "$RUNNER_TEMP/skillkeep-bin" >>"$GITHUB_PATH"

    - name: Find the lockfile
      id: lockfile
      if: inputs.job == 'check'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        if [[ ! -f skillkeep.lock ]]; then
          echo '::error title=skillkeep::There is no skillkeep.lock. Run actions/checkout first, and check "working-directory".'
          exit 1
        fi
        echo "key=skillkeep-$RUNNER_OS-$(git hash-object --stdin <skillkeep.lock)" >>"$GITHUB_OUTPUT"

    - name: Restore the cache
      id: cache
      if: inputs.job == 'check' && inputs.cache == 'true'
      uses: actions/cache/restore@v6
      with:
        path: ${{ runner.temp }}/skillkeep-public/cache
        key: ${{ steps.lockfile.outputs.key }}

    # A fork's pull request can read the cache, so it gets only what can be fetched with no credentials at all.
    - name: Fetch the public sources
      if: inputs.job == 'check' && inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      run: |
        mkdir -p "$RUNNER_TEMP/skillkeep-public/cache"
        variables=(HOME="$(mktemp -d "$RUNNER_TEMP/home.XXXXXX")" SKILLKEEP_HOME="$RUNNER_TEMP/skillkeep-public")
        for name in PATH NODE_EXTRA_CA_CERTS {HTTP,HTTPS,NO}_PROXY {http,https,no}_proxy; do
          [[ -z ${!name:-} ]] || variables+=("$name=${!name}")
        done
        env -i "${variables[@]}" GIT_CONFIG_NOSYSTEM=1 GIT_SSH_COMMAND=false skillkeep install --dry-run >/dev/null 2>&1 ||
          echo 'Some sources are not cached. The next step fetches them, and reports any fault.'

    - name: Save the cache
      if: inputs.job == 'check' && inputs.cache == 'true' && steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v6
      with:
        path: ${{ runner.temp }}/skillkeep-public/cache
        key: ${{ steps.lockfile.outputs.key }}

    # The runner takes "##[" anywhere in a line for a command, so commands are off while a skill's text may be printed.
    - name: Restore and check
      if: inputs.job == 'check'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        STRICT: ${{ inputs.strict }}
      run: |
        exec 2>&1
        SKILLKEEP_HOME=$(mktemp -d "$RUNNER_TEMP/skillkeep.XXXXXX")
        export SKILLKEEP_HOME
        [[ ! -d $RUNNER_TEMP/skillkeep-public/cache ]] || cp -R "$RUNNER_TEMP/skillkeep-public/cache" "$SKILLKEEP_HOME"
        annotations=$SKILLKEEP_HOME/annotations
        touch "$annotations"
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'printf "\n::%s::\n" "$resume"; cat "$annotations"' EXIT
        skillkeep install
        if [[ $STRICT == true ]]; then skillkeep check --strict; else skillkeep check; fi
        if compgen -G '.agents/*/*' >/dev/null; then skillkeep validate .agents --format github >"$annotations"; fi

    - name: Review or update
      id: publish
      if: inputs.job != 'check'
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        JOB: ${{ inputs.job }}
        SKILLKEEP_GITHUB_TOKEN: ${{ inputs.token }}
      run: |
        exec 2>&1
        # GITHUB_SHA merges the pull request into its base. From any other commit, part of the change would be missed.
        commit_of() { git -c 'safe.directory=*' rev-parse --quiet --verify "$1"; }
        if [[ $JOB == review ]] && ! [[ $(commit_of HEAD) == "$GITHUB_SHA" && $(commit_of HEAD^2) ]]; then
          echo '::error title=skillkeep::Run actions/checkout first, with "fetch-depth: 2" and no "ref".'
          exit 1
        fi
        resume=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
        echo "::stop-commands::$resume"
        trap 'printf "\n::%s::\n" "$resume"' EXIT
        if [[ $JOB == review ]]; then skillkeep diff --base HEAD^1 --comment; else skillkeep update --pull-request; fi
