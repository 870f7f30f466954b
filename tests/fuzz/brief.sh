#!/bin/bash
# The fuzzers as a test: a fixed number of runs from a fixed seed.
set -euo pipefail

if [ -z "${HWPROBE_TEST_LARGE:-}" ]; then
    echo "SKIP fuzz: it runs with scripts/test --large"
    echo "0 passed, 0 failed, 1 skipped"
    exit
fi
exec "$(dirname "$0")/../../scripts/fuzz" --runs 3000
