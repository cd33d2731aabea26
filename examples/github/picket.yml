# Checks a project's GPU kernels on GitHub's ordinary runners, and shows the findings beside the source.
# Copy this file to .github/workflows, and set the three values under `env`.
name: Kernels

on:
  push:
    branches: [main]
  pull_request:

env:
  # The path or URL of Picket's wheel, or git+URL@COMMIT of its repository. The wheel is cached until this text changes.
  # Write it here: GitHub hides a repository's variables from the pull requests of forks.
  PICKET_SOURCE: ""
  INSTALL: pip install -r requirements.txt
  TEST: pytest

permissions:
  actions: read
  contents: read
  security-events: write

jobs:
  check:
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      # Both caches are saved by steps of their own, since GitHub would save none after a finding has failed the job.
      - uses: actions/cache/restore@v5
        id: wheel
        with:
          path: ${{ runner.temp }}/picket-wheel
          key: picket-wheel-${{ env.PICKET_SOURCE }}
      - if: steps.wheel.outputs.cache-hit != 'true'
        run: pip wheel --no-deps --wheel-dir "$RUNNER_TEMP/picket-wheel" "${PICKET_SOURCE:?is not set}"
      - if: steps.wheel.outputs.cache-hit != 'true'
        uses: actions/cache/save@v5
        with:
          path: ${{ runner.temp }}/picket-wheel
          key: ${{ steps.wheel.outputs.cache-primary-key }}
      - run: pip install "$RUNNER_TEMP"/picket-wheel/*.whl
      - run: bash -c "$INSTALL"

      # A saved cache never changes, so each run starts from the newest and saves its own.
      - uses: actions/cache/restore@v5
        id: kernels
        with:
          path: ~/.cache/picket
          key: picket-kernels-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: picket-kernels-
      - run: picket devices --verbose
      - run: picket check --first-launches 3 --strict --format sarif --output picket.sarif -- bash -c "$TEST"
      - if: ${{ !cancelled() && steps.kernels.outcome == 'success' }}
        uses: actions/cache/save@v5
        with:
          path: ~/.cache/picket
          key: ${{ steps.kernels.outputs.cache-primary-key }}

      # A private repository needs GitHub Code Security for this step. Without that, remove it.
      - if: ${{ !cancelled() && hashFiles('picket.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: picket.sarif
          category: picket
