# make deps demo    install what is missing, build, and run the main job (PICTURE=photo.jpg)
# make deps test    likewise, then the specs (SPECS=spec/ops); with a GPU, on both back ends
# make test-standin the specs on the GPU path too, over a stand-in for the driver
# make install PREFIX=DIR LUA=lua5.4
# make lint         linters and type checks
# make docs         writes the reference page and the editor's stubs from the op table
# make bench        lucida beside a plain copy and its peers
#
# LUA is the interpreter to build for: lua5.1, lua5.3, lua5.4, lua5.5 or luajit. See docs/install.md.

LUA ?= lua5.4
PREFIX ?= /usr/local
BUILD ?= build
CFLAGS ?= -g
PKG_CONFIG ?= pkg-config
CUDA_HOME ?= /usr/local/cuda

# Each is worked out when first used, which is after `deps` has run.
once = $(eval $1 := $$(shell $2))$($1)
LUA_VERSION = $(call once,LUA_VERSION,$(LUA) -e 'io.write(_VERSION:sub(5))')
LUA_CFLAGS ?= $(call once,LUA_CFLAGS,$(PKG_CONFIG) --cflags $(notdir $(LUA)))
WEBP ?= $(call once,WEBP,$(PKG_CONFIG) --exists libwebp && echo libwebp)
TIFF ?= $(call once,TIFF,$(PKG_CONFIG) --atleast-version=4.5 libtiff-4 && echo libtiff-4)
PACKAGES = libjpeg libpng stb libdeflate $(WEBP) $(TIFF)
PACKAGE_CFLAGS = $(call once,PACKAGE_CFLAGS,$(PKG_CONFIG) --cflags $(PACKAGES))
PACKAGE_LIBS = $(call once,PACKAGE_LIBS,$(PKG_CONFIG) --libs $(PACKAGES))

KERNELS := $(sort $(wildcard kernels/*))
KERNEL_LIST := $(foreach file,$(notdir $(KERNELS)),X($(subst .,_,$(file)),"$(file)"))
SOURCE_FLAGS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -Wno-missing-field-initializers -Icsrc \
  -Ikernels $(patsubst -I%,-isystem %,$(PACKAGE_CFLAGS)) $(if $(WEBP),-DLC_HAVE_WEBP) \
  $(if $(TIFF),-DLC_HAVE_TIFF) -DLC_KERNEL_FILES='$(KERNEL_LIST)'
# These come after CFLAGS, because the same bytes on both back ends, and the CPU's speed, need them.
CODE_FLAGS = -O3 -fno-fast-math -ffp-contract=off -fno-math-errno -fno-trapping-math -fPIC \
  -fvisibility=hidden -pthread
COMPILE = $(CC) $(SOURCE_FLAGS) $(CPPFLAGS) $(CFLAGS) $(CODE_FLAGS) -MMD -MP -c -o $@ $<

# Only csrc/bind sees Lua, so only it is built once for each.
LUA_BUILD := $(BUILD)/$(notdir $(LUA))
MODULE := $(LUA_BUILD)/lucida/core.so
SOURCES := $(sort $(wildcard csrc/*/*.c csrc/*/*/*.c))
OBJECTS := $(patsubst csrc/%.c,$(BUILD)/objects/%.o,$(filter-out csrc/bind/%,$(SOURCES))) \
  $(patsubst csrc/%.c,$(LUA_BUILD)/%.o,$(filter csrc/bind/%,$(SOURCES)))
ifeq ($(shell uname -m),x86_64)
OBJECTS += $(patsubst csrc/%.c,$(BUILD)/objects/%.v3.o,$(filter csrc/cpu/vector/%,$(SOURCES)))
endif

# Runs a command with this checkout's lucida first on the path of any Lua.
WITH_LUCIDA = LUA=$(LUA) LUCIDA_BUILD=$(abspath $(LUA_BUILD)) $(CURDIR)/.ci/with-lucida

.PHONY: all deps demo test test-standin docs install install-module clean libraries
all: $(MODULE)

# lua_close unloads modules; nodelete keeps this one, whose fork handler must outlive that.
$(MODULE): $(OBJECTS)
	@mkdir -p $(@D)
	$(CC) -shared $(CFLAGS) $(LDFLAGS) -Wl,-z,nodelete -o $@ $^ $(PACKAGE_LIBS) -pthread -ldl -lm

$(BUILD)/objects/%.o: csrc/%.c
	@mkdir -p $(@D)
	$(COMPILE)

$(BUILD)/objects/%.v3.o: csrc/%.c
	@mkdir -p $(@D)
	$(COMPILE) -march=x86-64-v3 -DLC_BUILD_V3

$(LUA_BUILD)/bind/%.o: csrc/bind/%.c
	@mkdir -p $(@D)
	$(COMPILE) $(LUA_CFLAGS)

$(BUILD)/objects/cuda/headers.o: $(KERNELS) kernels
$(BUILD)/objects/codec/tiff.o $(BUILD)/objects/codec/webp.o: $(BUILD)/formats
$(OBJECTS): | libraries
-include $(OBJECTS:.o=.d)

# Rewritten only when an optional library has come or gone.
$(BUILD)/formats: libraries
	@mkdir -p $(@D) && echo $(PACKAGES) | cmp -s - $@ || echo $(PACKAGES) >$@

libraries: $(filter deps,$(MAKECMDGOALS))
	@.ci/deps --check $(LUA)

deps:
	@.ci/deps $(LUA)

demo: $(MODULE)
	@mkdir -p $(BUILD)/demo
	$(WITH_LUCIDA) $(LUA) examples/demo.lua $(BUILD)/demo $(if $(PICTURE),"$$PICTURE")

SPECS ?= spec
BUSTED = $(LUA) "$$(command -v busted)" $(BUSTED_FLAGS)
# The specs start from an empty kernel cache of their own.
test: $(MODULE)
	@rm -rf $(LUA_BUILD)/cache
	LUCIDA_CACHE=$(abspath $(LUA_BUILD))/cache $(WITH_LUCIDA) $(BUSTED) $(SPECS)

test-standin: $(MODULE) standin
	STANDIN_CACHE=$${STANDIN_CACHE:-$(abspath $(BUILD))/standin-cache} \
	  $(WITH_LUCIDA) spec/standin/run $(BUILD)/standin $(BUSTED) $(SPECS)

docs: $(MODULE)
	$(WITH_LUCIDA) $(LUA) docs/generate/main.lua

LUA_DIR ?= $(PREFIX)/share/lua/$(LUA_VERSION)
LIB_DIR ?= $(PREFIX)/lib/lua/$(LUA_VERSION)
BIN_DIR ?= $(PREFIX)/bin
install-module: $(MODULE)
	install -D $(MODULE) "$(DESTDIR)$(LIB_DIR)/lucida/core.so"
	for file in $$(cd lua && find . -name '*.lua'); do \
	  install -D -m 644 lua/$$file "$(DESTDIR)$(LUA_DIR)/$$file" || exit; \
	done

install: install-module
	.ci/wrapper $(LUA) "$(LUA_DIR)" "$(LIB_DIR)" >$(LUA_BUILD)/command
	install -D $(LUA_BUILD)/command "$(DESTDIR)$(BIN_DIR)/lucida"

clean:
	rm -rf $(BUILD)

include $(wildcard .ci/*.mk bench/*.mk spec/*/rules.mk)
