# make bench-batch [COUNT=2000] [PEERS=]; see docs/batch.md.
COUNT ?= 2000

.PHONY: bench-batch
bench-batch: $(MODULE) $(BUILD)/peers/stb_png
	@work=$$(mktemp -d) && trap 'rm -rf "$$work"' EXIT && trap 'exit 130' INT TERM && \
	LUCIDA_CACHE=$$work/cache PYTHON="$(PYTHON)" \
	  $(WITH_LUCIDA) $(LUA) bench/batch/main.lua "$$work" $(COUNT) "$(PEERS)" $(BUILD)/peers/stb_png

$(BUILD)/peers/stb_png: bench/batch/stb_png.c
	@mkdir -p $(@D)
	@$(CC) $(SOURCE_FLAGS) -O3 -DSTB_IMAGE_WRITE_IMPLEMENTATION -o $@ $< -lm || true
