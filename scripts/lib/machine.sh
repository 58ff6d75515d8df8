# shellcheck shell=bash
# What this machine's driver, GPU and processor can run.

# One line for each GPU: "driver version, compute capability, name". Nothing without a driver.
list_gpus() {
  have nvidia-smi || return 0
  local answer field
  # Drivers before 510 do not know the compute_cap field.
  for field in compute_cap count; do
    if answer=$(timeout 20 nvidia-smi --query-gpu="driver_version,$field,name" \
      --format=csv,noheader 2>/dev/null); then
      [[ $field == compute_cap ]] || answer=$(sed -E 's/, [^,]*,/, unknown,/' <<<"$answer")
      grep -E '^[0-9]+\.' <<<"$answer" || true
      return
    fi
  done
}

# Says why CUDA 13 cannot drive this machine's GPU. Says nothing if it can, or if there is none.
why_not_cuda_13() {
  local driver capability name
  while IFS=', ' read -r driver capability name; do
    if ! version_at_least "$driver" 580; then
      echo "driver $driver is older than the 580 that CUDA 13 needs"
      return
    elif [[ $capability == [0-9]* ]] && ! version_at_least "$capability" 7.5; then
      echo "$name has compute capability $capability, and CUDA 13 starts at 7.5"
      return
    fi
  done < <(list_gpus | head -n 1)
}

# The CUDA version that must be used, or nothing if any that the course supports will do.
required_cuda() {
  local reason
  case ${COURSE_CUDA:-} in
    12.9 | 13.0) echo "$COURSE_CUDA" ;;
    '')
      reason=$(why_not_cuda_13)
      if [[ -n $reason ]]; then
        say "Choosing CUDA 12.9: $reason."
        echo 12.9
      fi
      ;;
    *) fail "COURSE_CUDA is '$COURSE_CUDA'." "It can be 13.0 or 12.9." ;;
  esac
}

# cpu_level [CPUINFO]: the best x86-64 level for the simulator, or nothing for portable code.
# AVX-512 gains it nothing, and slows some processors down.
cpu_level() {
  local flags feature
  flags="$(grep -m 1 '^flags' "${1:-/proc/cpuinfo}" 2>/dev/null) " || true
  for feature in avx avx2 bmi1 bmi2 f16c fma abm movbe xsave; do
    [[ $flags == *" $feature "* ]] || return 0
  done
  echo x86-64-v3
}
