# Grades every push. GitHub Classroom finds the scores by the names of this workflow and its job.
name: Autograding Tests
on:
  - push
  - workflow_dispatch
permissions:
  actions: read
  contents: read
jobs:
  run-autograding-tests:
    if: github.actor != 'github-classroom[bot]'
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v6
      - name: Keep the toolchain between runs
        uses: actions/cache@v5
        with:
          path: ~/.cache/kernel-to-cubin
          key: toolchain-${{ hashFiles('environment.yml') }}
      - name: Grade
        id: course
        run: |
          status=0
          scripts/course grade @LESSONS@ --seed @SEED@ --device sim \
            --classroom "$RUNNER_TEMP/result.json" >"$RUNNER_TEMP/scores.txt" || status=$?
          sed 's/^/    /' "$RUNNER_TEMP/scores.txt" | tee -a "$GITHUB_STEP_SUMMARY"
          [[ $status == [013] ]]
          echo "result=$(base64 -w 0 "$RUNNER_TEMP/result.json")" >>"$GITHUB_OUTPUT"
      # As an action, GitHub's reporter asks for Node 20. So its release v1 is run as a program.
      - name: Fetch the reporter
        uses: actions/checkout@v6
        with:
          repository: classroom-resources/autograding-grading-reporter
          ref: d13b5912daf5042ac1b71bc38bdb4a6bcd61d8ca
          path: build/reporter
      - uses: actions/setup-node@v6
        with:
          node-version: 24
      - name: Report the score
        run: node build/reporter/dist/main.js
        env:
          INPUT_RUNNERS: course
          COURSE_RESULTS: ${{ steps.course.outputs.result }}
