# Short names for scripts/course. `make help` lists them.
course := scripts/course
device = $(if $(DEVICE),--device "$$DEVICE")

.DEFAULT_GOAL := progress
.NOTPARALLEL:
.PHONY: progress drills routes grade watch bench update setup doctor shell test test-all docs lint format clean help

progress drills routes update setup doctor test docs lint format clean help:
	@$(course) $@

grade watch bench shell:
	@$(course) $@ $(device)

test-all:
	@$(course) testall

lesson-%:
	@$(course) lesson $* $(device)

drill-%:
	@$(course) drill $* $(device)

route-%:
	@$(course) route $*

solution-%:
	@$(course) solution $* $(device)

bench-%:
	@$(course) bench $* $(device)

debug-%:
	@$(course) debug $* $(device)

trace-%:
	@$(course) trace $* -o build/replay-$*.html $(if $(filter sim%,$(DEVICE)),$(device))

hint-%:
	@$(course) hint $*

reset-%:
	@$(course) reset $*

.DEFAULT:
	@echo "There is no 'make $@'. 'make help' lists the commands." >&2; exit 2
