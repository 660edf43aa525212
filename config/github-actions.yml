# Copy this file into .github/workflows/. docs/testing/ci.md explains it.
name: tapswarm
on:
  pull_request:
  push:
    branches: [main]
jobs:
  explore:
    runs-on: [self-hosted, phones]
    steps:
      - uses: actions/checkout@v4
      - run: ./gradlew assembleDebug
      - uses: actions/cache/restore@v4
        with:
          path: baseline
          key: tapswarm-${{ github.sha }}
          restore-keys: tapswarm-
      # With `exec`, a cancelled job's signal reaches tapswarm, which then cancels its campaign.
      - run: exec tapswarm run tapswarm.toml --fail-on new --out results $(test -f baseline/report.json && echo --baseline baseline)
        env:
          TAPSWARM_ACCOUNTS: ${{ secrets.TAPSWARM_ACCOUNTS }}
      - if: ${{ !cancelled() }}
        run: cat results/summary.md >> "$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: tapswarm
          path: results
      # On main, the results become the next baseline, including their crashes, if the app could be explored.
      - id: keep
        if: ${{ !cancelled() && github.ref == 'refs/heads/main' }}
        run: grep -q '"reason". null' results/report.json && rm -rf baseline && cp -r results baseline
      - if: ${{ !cancelled() && steps.keep.outcome == 'success' }}
        uses: actions/cache/save@v4
        with:
          path: baseline
          key: tapswarm-${{ github.sha }}
