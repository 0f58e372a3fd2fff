name: check
on:
  pull_request:
    types: [opened, reopened, synchronize, labeled, unlabeled]
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      # The version that your clusters run.
      PENSTOCK_REPOSITORY: https://git.example/team/penstock.git
      PENSTOCK_TAG: v0.4.0
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - id: cache
        uses: actions/cache@v4
        with:
          path: ~/.cargo/bin/penstock
          key: penstock-${{ env.PENSTOCK_TAG }}
      - if: steps.cache.outputs.cache-hit != 'true'
        run: cargo install --git "$PENSTOCK_REPOSITORY" --tag "$PENSTOCK_TAG" --locked penstock
      - name: Check, test, and compare with the target branch
        env:
          REPORTS: ${{ runner.temp }}/junit
          ACCEPTED: ${{ contains(github.event.pull_request.labels.*.name, 'loses-state') }}
        run: |
          status=0
          ./check "origin/$GITHUB_BASE_REF" >"$RUNNER_TEMP/report" 2>&1 || status=$?
          sed 's/^/    /' "$RUNNER_TEMP/report" | tee -a "$GITHUB_STEP_SUMMARY"
          [[ $status == 0 || $status == 3 && $ACCEPTED == true ]]
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: junit
          path: ${{ runner.temp }}/junit
          if-no-files-found: ignore
