#!/bin/sh
# A compiler launcher for checks of packaging: no optimisation, and one instruction set.
exec ccache "$@" -O0 -g0 -U_FORTIFY_SOURCE -DHWY_COMPILE_ONLY_STATIC
