# shellcheck shell=bash
# The course's Python tools, and the linters that are installed with them.

# Prints the folder that holds the pinned python, ruff, mypy and actionlint.
python_tools() {
  local prefix
  prefix=$(tool_environment python "Python, Jupyter and linters (about 110 MB to download)") || exit
  echo "$prefix/bin"
}

# ruff and mypy on the notebook, on what `run` and `bench` give to Python, on their tests, and on the
# lessons. There the solutions' files stand in for the starter's, which have gaps.
lint_python() (
  local tools settings=scripts/notebook/pyproject.toml status=0 lesson_files
  local folders=(common/bench scripts/notebook scripts/python tests/notebook tests/packages)
  tools=$(python_tools) || exit
  cd "$COURSE_ROOT" || exit
  mapfile -t lesson_files < <(
    find solutions/*/ tests/lessons/*/ -maxdepth 1 -name '*.py'
    find lessons -name '*.py' | while IFS= read -r file; do
      [[ -f solutions/${file#lessons/} ]] || echo "$file"
    done
  )
  local sources=("${folders[@]}" "${lesson_files[@]}")
  "$tools/ruff" check --quiet --no-cache --config "$settings" "${sources[@]}" || status=1
  "$tools/ruff" format --quiet --no-cache --diff --config "$settings" "${sources[@]}" || status=1
  "$tools/mypy" --no-error-summary --config-file "$settings" "${sources[@]}" || status=1
  exit "$status"
)

# actionlint on the workflows, with shellcheck on their commands. The dev container is only a JSON
# file that names an image, so it is checked as JSON.
lint_workflows() (
  local tools shellcheck status=0
  tools=$(python_tools) || exit
  shellcheck=$(clang_tools)/shellcheck || exit
  cd "$COURSE_ROOT" || exit
  "$tools/actionlint" -shellcheck "$shellcheck" -pyflakes '' .github/workflows/*.yml \
    scripts/teaching/classroom.yml || status=1
  "$tools/python" -m json.tool .devcontainer/devcontainer.json >/dev/null || status=1
  exit "$status"
)
