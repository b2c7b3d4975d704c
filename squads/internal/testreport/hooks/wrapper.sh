# Each wrapper starts with this. It must work in bash 3.2, which macOS has.
set +eu # SHELLOPTS may have passed these on.
here=${0%/*} program=${0##*/} reports=$SQUADLS_TEST_REPORTS

# With the wrapper off PATH, its name means the real program, also to a version manager's shim.
rest=$PATH: kept=
while [[ $rest ]]; do
  [[ ${rest%%:*} -ef $here ]] || kept+=${rest%%:*}:
  rest=${rest#*:}
done
PATH=${kept%:}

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
