name: Check and publish

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    env:
      SOLUTIONS_REQUIRE_BROWSER: "1"
      SOLUTIONS_BROWSER: google-chrome
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
          cache-dependency-path: constraints.txt
      - run: make book
      - run: make test
      - name: Plant mistakes in the whole book
        run: .venv/bin/solutions mutate --strict
      - name: Reproduce the outputs of the solved notebooks
        run: .venv/bin/pytest --nbval _build/html/notebooks/solved
      - name: Use the installed wheel, in JupyterLab too
        if: matrix.python == '3.13'
        run: |
          source .venv/bin/activate
          pip install --constraint constraints.txt build
          bash .ci/try-wheel
      - if: matrix.python == '3.11'
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  other-systems:
    runs-on: ${{ matrix.system }}
    strategy:
      fail-fast: false
      matrix:
        system: [windows-latest, macos-latest, macos-15-intel]
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
          cache-dependency-path: constraints.txt
      - name: Install without a compiler
        run: "python -m pip install --only-binary :all: --requirement requirements.txt"
      - name: The library's tests
        run: python -m pytest tests/answers tests/figures tests/formulas tests/inference solutions_lib
      - name: Build, check and publish a book of one chapter
        run: python -m pytest tests/site/test_site.py tests/site/test_folder.py tests/run/test_bridge.py

  deploy:
    if: github.event_name == 'push'
    needs: check
    runs-on: ubuntu-latest
    concurrency: pages
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
