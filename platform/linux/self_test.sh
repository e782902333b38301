#!/bin/sh
# Has the kernel test each of the driver's algorithms, by loading it again with the tests on:
#   sigmote platform run --program platform/linux/self_test.sh
set -e
rmmod sigmote
echo N >/sys/module/cryptomgr/parameters/notests
insmod /sigmote.ko
# Linux 6.12 runs the tests in the background.
while pidof cryptomgr_test >/dev/null; do usleep 200000; done

awk '$1 == "driver" { driver = $3 } $1 == "selftest" && driver ~ /sigmote/ { print driver, $3 }' \
    /proc/crypto | while read -r driver verdict; do
    # The kernel calls an algorithm passed when it has no test for it.
    if dmesg | grep "No test for" | grep -qF "($driver)"; then verdict=untested; fi
    echo "$driver $verdict"
done
if dmesg | grep -E "alg: .*(failed|differs|corrupted|wrong)|WARNING:|BUG:" >&2; then exit 1; fi
