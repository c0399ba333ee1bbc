# make bench [ONLY=pattern] [PEERS="npp torch"] [SIDE=8192]; see docs/speed.md.
PEERS ?= npp cudart torch vips pywt
SIDE ?= 8192
PYTHON ?= python3
NVCC ?= nvcc
NPP_HOME ?= $(abspath $(dir $(realpath $(shell command -v $(NVCC))))..)
NPP_LIBRARIES := c ial icc idei if ig itc
PEER_BUILD := $(BUILD)/peers

# The kernel cache is a new one, so that every first call compiles.
.PHONY: bench
bench: $(MODULE) $(addprefix $(PEER_BUILD)/,$(filter npp cudart,$(PEERS)))
	@cache=$$(mktemp -d) && trap 'rm -rf "$$cache"' EXIT && \
	LUCIDA_CACHE=$$cache PYTHON="$(PYTHON)" \
	  $(WITH_LUCIDA) $(LUA) bench/main.lua $(BUILD) $(SIDE) "$(PEERS)" "$$ONLY"

# A peer that does not build leaves a log, which the table quotes.
$(PEER_BUILD)/%: bench/peers/%.c bench/peers/peer.c bench/peers/peer.h
	@mkdir -p $(@D) && rm -f $@
	@$(NVCC) -O2 -o $@ $(filter %.c,$^) $(PEER_FLAGS) >$@.log 2>&1 || true

$(PEER_BUILD)/npp: PEER_FLAGS = -I$(NPP_HOME)/include \
  $(foreach folder,lib64 lib,-L$(NPP_HOME)/$(folder) -Xlinker -rpath=$(NPP_HOME)/$(folder)) \
  $(if $(wildcard $(NPP_HOME)/lib/libnppc.so.13),$(NPP_LIBRARIES:%=-l:libnpp%.so.13), \
    $(NPP_LIBRARIES:%=-lnpp%))
