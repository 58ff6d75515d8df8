# shellcheck shell=bash
# scripts/course update: brings in a newer course, and leaves every answer as it is. It needs no
# build, so it can fetch the cure for a broken one. An answer never leaves the disk, as it would in
# a stash, so the command may be killed at any moment and run again.

(($# == 0)) || fail "update takes no arguments."
cd "$COURSE_ROOT" || exit
[[ -e .git ]] || fail "this copy is not a git clone, so there is nowhere to update it from." \
  "Unpack the newer course, then copy .course/ and the files that you edited in lessons/ into it."
have git || fail "update needs git." "Install it."
export GIT_LITERAL_PATHSPECS=1
. "$COURSE_ROOT/scripts/lib/renames.sh"

changed_files() { git diff --name-only --no-renames -z "$@" --; }

# blob_of COMMIT FILE: its hash, or nothing if it is missing. An empty COMMIT means the index.
blob_of() { git rev-parse --quiet --verify "${1:-:0}:$2" || true; }

# on_disk_is COMMIT FILE: the file is as the commit has it, or missing from both.
on_disk_is() { [[ $(blob_of "$1" "$2") == "$(git hash-object -- "$2" 2>/dev/null)" ]]; }

is_answer() { [[ $1 == lessons/* && $1 != *.md && $1 != *.svg ]]; }

# Whether a file that the learner wrote in goes with its lesson to a new folder. The lesson's own
# text does not, since the newer text takes its place.
moves_along() { is_answer "$1" || [[ -z $(blob_of "$base" "$1") ]]; }

refuse() {
  fail "you changed $1, and so did the newer course. Nothing was updated." \
    "Undo your change, or merge the two with 'git pull --no-rebase'."
}

# Prints a merge of the learner's own commits with the newer course.
merge_commit() {
  local file place mode blob
  export GIT_INDEX_FILE=$scratch/index
  git read-tree "$newest"
  while IFS= read -r -d '' file; do
    place=$(new_place "$file")
    if [[ $place != "$file" && -z $(blob_of HEAD "$place") ]] && moves_along "$file" &&
      read -r mode _ blob _ < <(git ls-tree HEAD -- "$file"); then
      git update-index --add --cacheinfo "$mode" "$blob" "$place"
    elif git diff --quiet "$base" "$newest" -- "$file" || is_answer "$file"; then
      git reset --quiet HEAD -- "$file"
    elif [[ $file != lessons/* ]] && ! git diff --quiet HEAD "$newest" -- "$file"; then
      refuse "$file"
    fi
  done < <(changed_files "$base" HEAD)
  git var GIT_COMMITTER_IDENT &>/dev/null ||
    export GIT_{AUTHOR,COMMITTER}_NAME=learner GIT_{AUTHOR,COMMITTER}_EMAIL=learner@localhost
  git commit-tree -p HEAD -p "$newest" -m "Update the course" "$(git write-tree)"
}

# Lists in `moved` the learner's files whose lesson or name the newer course changes, unless that
# would replace another file of theirs.
find_moved_files() {
  local file place
  while IFS= read -r -d '' file; do
    place=$(new_place "$file")
    if [[ $place != "$file" ]] && moves_along "$file" && ! on_disk_is "$base" "$file"; then
      if [[ ! -e $place ]] || on_disk_is "$newest" "$place"; then moved[$file]=$place; fi
    fi
  done < <(find lessons ! -type d -print0 2>/dev/null)
}

# Lists in `staged` the files whose text is only in the index, where the update would replace it.
find_staged_files() {
  local file blob
  while IFS= read -r -d '' file; do
    blob=$(blob_of '' "$file")
    if [[ -n $blob && $blob != "$(blob_of HEAD "$file")" && $blob != "$(blob_of "$target" "$file")" ]] &&
      ! on_disk_is '' "$file"; then
      [[ $file == lessons/* ]] || refuse "$file"
      staged+=("$file")
    fi
  done < <(changed_files HEAD "$target")
}

# Sorts the other files that the newer course changes into `kept`, `backed_up` and `taken`.
sort_files() {
  local file
  while IFS= read -r -d '' file; do
    if [[ -n ${moved[$file]:-} ]] || on_disk_is "$newest" "$file"; then
      continue
    elif on_disk_is "$base" "$file" || [[ ! -e $file ]]; then
      taken+=("$file")
    elif is_answer "$file"; then
      kept+=("$file")
    elif [[ $file == lessons/* ]]; then
      backed_up+=("$file") taken+=("$file")
    else
      refuse "$file"
    fi
  done < <(changed_files "$base" "$newest")
}

back_up() {
  local file
  for file in "${kept[@]}" "${backed_up[@]}" "${!moved[@]}"; do
    { mkdir -p "$backup" && cp --parents -- "$file" "$backup"; } ||
      fail "could not back up $file. Nothing was updated."
  done
  for file in "${staged[@]}"; do
    git checkout-index --force --prefix="$backup/staged/" -- "$file" ||
      fail "could not back up what is staged of $file. Nothing was updated."
  done
}

# Replaces a file in one step: half a file would look like the learner's work to the next try.
take_file() {
  if git cat-file -e "$newest:$1" 2>/dev/null; then
    GIT_INDEX_FILE=$scratch/newest git checkout-index --force --prefix="$scratch/files/" -- "$1"
    mkdir -p "$(dirname "$1")"
    mv -fT "$scratch/files/$1" "$1"
  else
    rm -f -- "$1"
    rmdir -p -- "$(dirname "$1")" 2>/dev/null || true
  fi
}

move_files() {
  local file folder
  for file in "${!moved[@]}"; do
    mkdir -p "$(dirname "${moved[$file]}")"
    mv -fT -- "$file" "${moved[$file]}"
  done
  for folder in "${!renamed_folders[@]}"; do
    find "lessons/$folder" -type d -empty -delete 2>/dev/null || true
  done
}

# report_new_starter OLD_PATH NEW_PATH
report_new_starter() {
  local change id=${2:8:2}
  [[ ! $2 =~ ^lessons/drills/([^/]+)/ ]] || id=${BASH_REMATCH[1]}
  change="${base:0:8} ${newest:0:8} -- $(printf %q "$1")"
  [[ $1 == "$2" ]] || change=$(printf '%q %q' "${base:0:8}:$1" "${newest:0:8}:$2")
  printf '\n%s\n  %s\n  %s\n' "The starter of $2 has changed, and you have edited it." \
    "See what changed: git diff $change" "Or start again from the new one: make reset-$id"
}

report() {
  local file starter new_starter
  echo "Updated the course to ${newest:0:8}. Your answers are as they were."
  for file in "${!moved[@]}"; do
    printf '\n%s\n' "Your $file is now ${moved[$file]}."
    starter=$(blob_of "$base" "$file")
    new_starter=$(blob_of "$newest" "${moved[$file]}")
    if [[ -n $starter && -z $new_starter ]]; then
      echo "The lesson no longer grades a file of that name."
    elif [[ -n $starter && $starter != "$new_starter" ]]; then
      report_new_starter "$file" "${moved[$file]}"
    fi
  done
  for file in "${kept[@]}"; do
    if [[ -n $(blob_of "$newest" "$file") ]]; then
      report_new_starter "$file" "$file"
    else
      printf '\n%s\n' "Your $file stays where it is, but is no longer graded."
    fi
  done
  for file in "${staged[@]}"; do
    printf '\n%s\n  %s\n' "What you had staged of $file is kept as" "$backup/staged/$file"
  done
  for file in "${backed_up[@]}"; do
    printf '\n%s\n  %s\n' "$file is new. The one that you edited is kept as" "$backup/$file"
  done
}

update() {
  local upstream newest base target file folder kept=() backed_up=() taken=() staged=()
  local -A moved=()
  local scratch=$PWD/.course/update backup
  upstream=$(git rev-parse --abbrev-ref '@{upstream}' 2>/dev/null) ||
    fail "this branch follows no other, so there is nowhere to update it from." \
      "Choose one, as in: git branch --set-upstream-to origin/main"
  ! git rev-parse --quiet --verify MERGE_HEAD >/dev/null ||
    fail "a git merge is half done here." "Finish it, or run 'git merge --abort'."
  [[ -z $(git ls-files --unmerged) ]] ||
    fail "git has a conflict that is not resolved here." "'git status' shows where."
  git fetch --quiet || fail "could not fetch $upstream. Nothing was updated." "Is the network up?"
  newest=$(git rev-parse '@{upstream}')
  base=$(git merge-base HEAD "$newest") || fail "$upstream is not a later version of this course."
  [[ $base != "$newest" ]] || { echo "The course is up to date." && return; }

  rm -rf "$scratch" && mkdir -p "$scratch"
  find_renames "$base" "$newest"
  target=$newest
  [[ $base == "$(git rev-parse HEAD)" ]] || target=$(merge_commit)
  find_moved_files
  find_staged_files
  sort_files
  for file in "${taken[@]}" "${!moved[@]}" "${moved[@]}"; do
    folder=$(dirname "$PWD/$file")
    can_write "$folder" || cannot_write "$folder" "$PWD"
  done

  backup=.course/backups/update-$(date +%Y%m%d-%H%M%S)-${newest:0:8}
  back_up
  GIT_INDEX_FILE=$scratch/newest git read-tree "$newest"
  for file in "${taken[@]}"; do take_file "$file"; done
  move_files
  changed_files HEAD "$target" | xargs -0 -r git reset --quiet "$target" --
  git reset --quiet --soft "$target"
  rm -rf "$scratch"
  report
}

for folder in "$PWD"/.course{,/backups}; do
  can_write "$folder" || cannot_write "$folder" "$PWD/.course"
done
mkdir -p .course
with_lock .course/update.lock update
