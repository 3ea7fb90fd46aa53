# Each target first installs what it lacks (tools/setup), then has Gradle do the work.

GRADLE := tools/env gradle --console=plain
CARGO := tools/env cargo
TOTALS := build/test-totals.txt

# Runs test tasks to the end, and prints the totals last, whether they pass or not.
run-tests = rm -f $(TOTALS); $(GRADLE) --continue $(1) $(ARGS); status=$$?; \
  cat $(TOTALS) 2>/dev/null; exit $$status

.NOTPARALLEL:
.PHONY: help run test dist install bench stress test-matrix test-install lint lint-rust format clean

help: ## List these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1\t/p' Makefile | expand -t 14

run: ## Build for this machine, into build/dist, and run the examples on 4 ranks
	@tools/setup build
	@$(GRADLE) dist
	@$(GRADLE) --quiet :examples:run $(ARGS)

test: ## Run the engine's unit tests, and each suite on Open MPI, on MPICH or on both
	@tools/setup build test
	@$(call run-tests,test)

dist: ## Build build/dist and its archive for other machines: every ABI, glibc 2.28, x86-64 and aarch64
	@tools/setup build dist
	@$(GRADLE) -Pportable distArchive $(ARGS)

install: ## Put artifacts that are built likewise in the local Maven repository
	@tools/setup build dist
	@$(GRADLE) -Pportable publishToMavenLocal $(ARGS)

bench: ## Measure against C; choose with ARGS, as in ARGS="-Prows=put,get -Psizes=small"
	@tools/setup build bench
	@$(GRADLE) --quiet :benchmarks:bench $(ARGS)

stress: ## Run the long stress tests
	@tools/setup build test
	@$(call run-tests,stress)

test-matrix: ## Run the suites on each MPI library, under Slurm and on aarch64; choose with SUITES, LIBRARIES and JDKS
	@tools/setup build test dist matrix
	@tools/env tools/test-matrix

test-install: dist install ## Use the artifacts and the archive from projects outside the checkout
	@tools/setup maven
	@tools/env tools/test-install

lint: lint-rust ## Check formatting, and run clippy and Checkstyle
	$(GRADLE) --quiet --continue lint

lint-rust:
	@tools/setup build lint
	$(CARGO) fmt --all --check
	MPI4J_INCLUDE="$$(tools/find-mpi headers openmpi || tools/find-mpi headers mpich)" \
	  $(CARGO) clippy --quiet --locked --workspace --all-targets --target-dir target/check -- -D warnings

format: ## Format the Rust and Java sources
	@tools/setup build lint
	$(CARGO) fmt --all
	$(GRADLE) --quiet format

clean: ## Remove what was built, and keep the tools in .toolchain
	rm -rf target build .gradle java/*/build tests/*/build examples/build benchmarks/build
