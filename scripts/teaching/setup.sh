#!/usr/bin/env bash
# Gradescope runs this once, as it builds the autograder's image. `course export` fills it in.
set -euo pipefail

if ! command -v make >/dev/null || ! command -v curl >/dev/null; then
  apt-get update
  apt-get install -y make curl ca-certificates bzip2
fi

# Submissions may be graded on another kind of processor than the one that builds the image.
export COURSE_CPU_LEVEL=
cd "${AUTOGRADER:-/autograder}/source/course"
chmod -R u+x scripts
read -ra lessons <<<"@LESSONS@"
scripts/course build course-tools "${lessons[@]/#/checks-}"

# What these lessons need goes into the image, so that no submission waits for a download.
IFS=, read -ra packages <<<"@PACKAGES@"
for package in "${packages[@]}"; do
  read -ra words <<<"$package"
  scripts/course fetch "${words[@]}"
done
