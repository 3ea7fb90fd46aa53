#!/bin/sh
# A command of mpi4j. It finds the distribution from its own place, also through symbolic links.
script=$(readlink -f -- "$0") || exit
# The options shorten the start of this JVM, which does little.
exec "${JAVA_HOME:+$JAVA_HOME/bin/}java" -XX:TieredStopAtLevel=1 -XX:-UsePerfData \
  -cp "${script%/*/*}/lib/starter.jar" mpi4j.launcher.@MAIN@ "$@"
