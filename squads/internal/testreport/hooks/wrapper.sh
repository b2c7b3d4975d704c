# Each wrapper starts with this. It must work in bash 3.2, which macOS has.
set +eu # SHELLOPTS may have passed these on.
here=${0%/*} program=${0##*/} reports=$SQUADLS_TEST_REPORTS
hooks=${here%/*}

# Takes the folders that start with $2 out of the list named $1.
leave_out() {
  local rest=${!1}: kept=
  while [[ $rest ]]; do
    [[ ${rest%%:*} == "$2"* || ${rest%%:*} -ef $2 ]] || kept+=${rest%%:*}:
    rest=${rest#*:}
  done
  if [[ ${kept%:} ]]; then export "$1=${kept%:}"; else unset "$1"; fi
}

# Keeps what a runner's tests start from being recorded.
stop_recording() {
  leave_out PATH "$hooks/"
  leave_out PYTHONPATH "$hooks/"
  NODE_OPTIONS=${NODE_OPTIONS/"$SQUADLS_NODE_OPTION"/}
  [[ ${NODE_OPTIONS// /} ]] || unset NODE_OPTIONS
  unset SQUADLS_TEST_REPORTS SQUADLS_NODE_OPTION
}

# With the wrapper off PATH, its name means the real program, also to a version manager's shim.
leave_out PATH "$here"

[[ -d $reports && -w $reports ]] || exec "$program" "$@"
report=$reports/$$-$RANDOM

# Runs awk on bytes, and line by line, which mawk does only if asked.
filter() {
  if [[ $(awk -W interactive 'BEGIN {}' 2>&1 </dev/null) ]]; then
    LC_ALL=C awk "$@"
  else
    LC_ALL=C awk -W interactive "$@"
  fi
}

# Exits with the status $1. If the command is to go on, that is 0 once the report $2 has a failure, which matches $3.
finish() {
  if [[ $1 != 0 && -f $reports/go-on ]] && grep -q -e "$3" "$2" && echo >>"$reports/go-on"; then
    exit 0
  fi
  exit "$1"
}
