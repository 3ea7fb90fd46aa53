#!/bin/sh
# A command of mpi4j. It finds the distribution from its own place, also through symbolic links.
script=$(readlink -f -- "$0") || exit
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -cp "${script%/*/*}/lib/starter.jar" mpi4j.launcher.@MAIN@ "$@"
