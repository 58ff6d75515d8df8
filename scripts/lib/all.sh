# shellcheck shell=bash
# Loads every set-up function. COURSE_ROOT must name the checkout.

. "$COURSE_ROOT/scripts/lib/common.sh"
. "$COURSE_ROOT/scripts/lib/machine.sh"
. "$COURSE_ROOT/scripts/lib/micromamba.sh"
. "$COURSE_ROOT/scripts/lib/conda.sh"
. "$COURSE_ROOT/scripts/lib/system.sh"
. "$COURSE_ROOT/scripts/lib/toolchain.sh"
. "$COURSE_ROOT/scripts/lib/build.sh"
. "$COURSE_ROOT/scripts/lib/clang.sh"
. "$COURSE_ROOT/scripts/lib/debugger.sh"
. "$COURSE_ROOT/scripts/lib/editor.sh"
