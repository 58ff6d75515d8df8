# shellcheck shell=bash
# scripts/course notebook [UNITTEST OPTION...]: runs scripts/notebook/kernel-to-cubin.ipynb with no
# browser, and tests what it shows and keeps. It works in a clone, so your answers are left alone.

. "$COURSE_ROOT/scripts/lib/python.sh"
have git || fail "git is missing, and the notebook clones the course with it." "Install git."
tools=$(python_tools)
# In a subshell, so that the notebook has to find the toolchain for itself.
(use_toolchain && build_targets course-tools checks-01)
PYTHONPATH=$COURSE_ROOT/scripts/notebook PYTHONDONTWRITEBYTECODE=1 exec "$tools/python" -m unittest \
  discover --start-directory "$COURSE_ROOT/tests/notebook" --pattern '*_test.py' "$@"
