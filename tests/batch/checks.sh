#!/bin/bash
# What the scripts in this folder share: a scratch folder to work in, and counted checks. $1 is the build folder.

build=$(realpath "$1")
# shellcheck disable=SC2034 # for the script that sources this
cugrade=$build/cugrade
scratch=$(mktemp -d)
cd "$scratch" || exit
passed=0 failed=0
background=()

# check DESCRIPTION COMMAND...
check() {
    if "${@:2}" >check.log 2>&1; then
        passed=$((passed + 1))
    else
        failed=$((failed + 1))
        echo "FAILED: $1"
        tail -n 30 check.log
    fi
}

# Waits up to a minute for a command to succeed.
eventually() {
    for _ in $(seq 300); do
        if "$@" >/dev/null 2>&1; then return; fi
        sleep 0.2
    done
    "$@"
}

# A script that stops early has failed.
finish() {
    [ $? = 0 ] || failed=$((failed + 1))
    for ((i = ${#background[@]} - 1; i >= 0; i--)); do
        if kill "${background[i]}" 2>/dev/null; then wait "${background[i]}" || true; fi
    done
    rm -rf "$scratch"
    echo "$passed passed, $failed failed, 0 skipped"
    exit $((failed > 0))
}
trap finish EXIT
