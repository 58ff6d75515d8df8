# shellcheck shell=bash
# Where the files of a lesson went between two commits, for `update`.

declare -A renamed_folders=() renamed_files=()

# names_in COMMIT FOLDER: its files and folders, one a line.
names_in() { git -c core.quotePath=false ls-tree --name-only "$1:$2" 2>/dev/null || true; }

# likeness OLD_COMMIT OLD_LESSON NEW_COMMIT NEW_LESSON: prints 0 for unrelated lessons. Git's own
# measure would not do, since many lessons have equal files and a starter may be rewritten. The name
# counts most, then the names of the sources, and then the number.
likeness() {
  local name score=0
  [[ ${2#*-} != "${4#*-}" ]] || score=100
  while IFS= read -r name; do
    [[ $name != *.cu && $name != *.cuh ]] || ! git cat-file -e "$3:lessons/$4/$name" 2>/dev/null ||
      score=$((score + 2))
  done < <(names_in "$1" "lessons/$2")
  [[ ${2%%-*} != "${4%%-*}" ]] || score=$((score + 1))
  echo $score
}

# Prints "LIKENESS/OLD/NEW" for each lesson that is gone and each that is new.
pair_lessons() {
  local old new
  while IFS= read -r old; do
    while IFS= read -r new; do
      echo "$(likeness "$1" "$old" "$2" "$new")/$old/$new"
    done < <(names_in "$2" lessons | grep -vxFf <(names_in "$1" lessons))
  done < <(names_in "$1" lessons | grep -vxFf <(names_in "$2" lessons))
}

# find_renames OLD_COMMIT NEW_COMMIT: fills `renamed_folders` and `renamed_files`.
find_renames() {
  local score old new folder
  while IFS=/ read -r score old new; do
    [[ $score != 0 && -z ${renamed_folders[$old]:-} && " ${renamed_folders[*]} " != *" $new "* ]] ||
      continue
    renamed_folders[$old]=$new
  done < <(pair_lessons "$1" "$2" | sort -rn)

  while IFS= read -r folder; do
    while IFS= read -r -d '' _ && IFS= read -r -d '' old && IFS= read -r -d '' new; do
      renamed_files[lessons/$folder/$old]=$new
    done < <(git diff --name-status -z --find-renames --diff-filter=R "$1:lessons/$folder" \
      "$2:lessons/${renamed_folders[$folder]:-$folder}" -- 2>/dev/null)
  done < <(names_in "$1" lessons)
}

# new_place FILE: prints its path in the newer commit, which is mostly the same.
new_place() {
  if [[ $1 =~ ^lessons/([^/]+)/(.*)$ ]]; then
    local folder=${BASH_REMATCH[1]} rest=${BASH_REMATCH[2]}
    printf '%s\n' "lessons/${renamed_folders[$folder]:-$folder}/${renamed_files[$1]:-$rest}"
  else
    printf '%s\n' "$1"
  fi
}
