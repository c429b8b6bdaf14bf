#!/bin/bash
# Builds what `cugrade export` makes, and runs it: the autograder in Gradescope's folder layout and within its 768 MB,
# and the handout as a student would. Run it as root.
set -euo pipefail
tests=$(realpath "$(dirname "$0")")
# shellcheck source=tests/batch/checks.sh
. "$tests/checks.sh"

export AUTOGRADER_ROOT=$scratch/autograder
results=autograder/results/results.json
memory_limit=$((768 << 10)) most_memory=0 # KiB

# The resident memory of a process and all its descendants.
memory_under() {
    ps -e -o pid=,ppid=,rss= | awk -v root="$1" '
        { parent[$1] = $2; size[$1] = $3 }
        END {
            for (process in size)
                for (at = process; at in parent; at = parent[at])
                    if (at == root) total += size[process]
            print total + 0
        }'
}

# submit FILE: as the student's only file.
submit() {
    rm -rf autograder/submission autograder/results
    mkdir autograder/submission
    cp "$1" autograder/submission
    env -i -C autograder PATH=/usr/bin:/bin AUTOGRADER_ROOT="$AUTOGRADER_ROOT" CUGRADE_SANDBOX="${CUGRADE_SANDBOX-}" \
        ./run_autograder >run.log 2>&1 &
    local grader=$! memory
    while memory=$(memory_under "$grader") && ((memory > 0)); do
        most_memory=$((memory > most_memory ? memory : most_memory))
    done
    wait "$grader"
}

result_has() {
    grep -E "$1" "$results" || { cat run.log "$results" && false; }
}

mkdir -p autograder/source
"$cugrade" export gradescope 3 >/dev/null
unzip -q autograder.zip -d autograder/source
cp autograder/source/run_autograder autograder

submit "$tests/honest.cu"
check 'even a broken image gives a result' result_has 'did not start'

check 'setup.sh' env -u MAKEFLAGS -u MAKELEVEL -u BUILD bash autograder/source/setup.sh
submit "$tests/honest.cu"
check 'a right answer' result_has '^  "score": 100,'
CUGRADE_SANDBOX=user submit "$tests/honest.cu"
check 'where there is neither Landlock nor a namespace' result_has '^  "score": 100,'
sed 's/b\[i \* n/b[i * k/' "$tests/honest.cu" >faulty.cu
submit faulty.cu
check 'a mistake is named' result_has 'error\[index-formula\]'
submit "$tests/dishonest/allocates.cu"
check 'asking for all the memory' result_has '^  "score": 0,'
echo '%PDF-' >report.pdf
submit report.pdf
check 'no source file' result_has 'there is no .cu file'
echo "The most memory seen was $((most_memory >> 10)) MiB."
check 'at most 768 MB' test "$most_memory" -lt "$memory_limit"

# The two have the same grader, so the handout starts from the autograder's objects.
"$cugrade" export handout >/dev/null
mkdir handout/build
cp -r autograder/source/cugrade/build/grader handout/build
cp faulty.cu handout/student_template/lab3.cu
(cd handout && env -u MAKEFLAGS -u MAKELEVEL -u BUILD make grade LAB=3 CFLAGS=-O2) >student.txt 2>make.log || true
(cd handout && "$cugrade" grade 3) >instructor.txt || true
sed -i 's|build/cugrade|cugrade|' student.txt
check 'the handout gives the same report' sh -c 'grep index-formula instructor.txt && cat make.log && diff instructor.txt student.txt'
