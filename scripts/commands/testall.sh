# shellcheck shell=bash
# scripts/course testall: the course's tests, and then the ones that are too slow for every change.

course=$COURSE_ROOT/scripts/course
failed=()

# A drill joins in once it has a list of its equivalent mutants, even an empty one.
mapfile -t mutated_drills < <(find "$COURSE_ROOT/tests/drills" -name mutants.toml -printf '%h\n' |
  sed 's|.*/||' | sort)

# part TITLE COMMAND...
part() {
  say "" "$1"
  "${@:2}" || failed+=("$1")
}

part "The quick tests" "$course" test
use_toolchain
part "Every known answer, and Thrust and CUB" \
  ends_with_us ctest --test-dir "$COURSE_BUILD" --parallel "$(build_jobs)" --label-regex slow \
  --output-on-failure --no-tests=error
part "The book in a browser" "$course" testsite
part "The debugger" "$course" testdebugger
part "The notebook" "$course" notebook
part "Every right answer, on 30 seeds" "$course" verify --seeds 30 --device sim
part "The mutants of the solutions" "$course" mutate lessons "${mutated_drills[@]}"
part "The simulator under ASan and UBSan" "$course" sanitize address
part "The simulator under TSan" "$course" sanitize thread

((${#failed[@]} == 0)) || { say "" "Failed:" "${failed[@]}" && exit 1; }
say "" "All passed."
