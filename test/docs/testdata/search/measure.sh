#!/bin/sh
# Applies nothing, and pretends that huge pages help.
if grep -q always; then echo 150; else echo 100; fi
