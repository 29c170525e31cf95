# Copy to .github/workflows/architecture.yml, and set the repository variable ARCHMATE_SOURCE to where you keep
# Archmate: a wheel's address, or git+https://...
name: architecture
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: ubuntu-latest
    env:
      BASE: origin/${{ github.base_ref }}
      SOURCE: ${{ vars.ARCHMATE_SOURCE }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # --since looks for the commit that the branch started from
      - uses: actions/setup-python@v5
        with:
          python-version: "3.12"
      - run: pip install "$SOURCE"
      - run: archmate check --since "$BASE" --format github
      - if: always()
        run: archmate check --since "$BASE" --format markdown >> "$GITHUB_STEP_SUMMARY"
