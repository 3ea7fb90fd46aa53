#!/bin/sh
# Batch scripts for MPJ Express call this to manage its daemons. mpi4j has none, so this succeeds.
true
