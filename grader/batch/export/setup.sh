#!/usr/bin/env bash
# Gradescope runs this once, to build the autograder's image.
set -euo pipefail

lab=@LAB@
root=${AUTOGRADER_ROOT:-/autograder}
export XDG_CACHE_HOME=$root/source/cache

# Where submissions run as another user, this keeps the hidden cases from them.
chmod go= "$root/source"
cd "$root/source/cugrade"
sh scripts/setup
make -j2 CFLAGS=-O2 all

# Grading the stub (status 1) proves the image, and fills the compiler's cache.
build/cugrade grade "$lab" >/dev/null || [ $? = 1 ]
