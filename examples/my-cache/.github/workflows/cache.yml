# Fails a pull request that makes the cache wrong, slower or larger, or adds a cliff:
# a pattern of calls on which the cache is slow, pauses or leaks.
name: cache
on: pull_request

jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      # HEAD is the pull request, merged, and HEAD^ is its base.
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2

      - run: cargo test --release

      # One folder serves both builds, so the lab is compiled once. The base must have examples/lab.rs too.
      - name: Build before and after
        run: |
          git checkout --quiet HEAD^
          cargo build --release --example lab
          cp target/release/examples/lab target/lab-before
          git checkout --quiet --force -
          cargo build --release --example lab
          cp target/release/examples/lab target/lab-after

      # A hash table that rehashes pauses, so this step ignores pauses. `compare` below fails only on a
      # kind of cliff that the base commit did not have.
      - run: target/lab-after hunt --impl mine --kind slow,leak

      - name: Benchmark both on this machine, and compare
        shell: bash # with pipefail
        run: |
          target/lab-before pick --thorough --out target/before
          target/lab-after pick --thorough --out target/after
          target/lab-after compare target/before target/after --markdown | tee -a "$GITHUB_STEP_SUMMARY"
