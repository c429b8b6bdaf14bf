#!/usr/bin/env bash
# Gradescope runs this for each submission.
set -u

lab=@LAB@
root=${AUTOGRADER_ROOT:-/autograder}
results=$root/results/results.json
export XDG_CACHE_HOME=$root/source/cache

mkdir -p "$root/results"
echo '{"output": "The autograder did not start. Please tell the course staff.", "tests": [{"name": "Not scored", "status": "failed"}]}' >"$results"
chmod go= "$root/source" "$root/results"

# The container sees all its host's cores, but has the time and memory for one.
"$root/source/cugrade/build/cugrade" autograde "$lab" "$root/submission" --format gradescope --out "$results" --jobs 1
exit 0
