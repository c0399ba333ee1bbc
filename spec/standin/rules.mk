# The stand-in for the CUDA driver and NVRTC (see standin.h). Uses BUILD, LUA and LUA_CFLAGS.
# It is built without sanitizers and finds AddressSanitizer at run time, so it suits any host.
CUDA_HOME ?= /usr/local/cuda
STANDIN := $(BUILD)/standin
STANDIN_HEADERS := $(wildcard spec/standin/*.h) spec/standin/device/runtime.h
STANDIN_DEVICE := $(sort $(wildcard spec/standin/device/*))
STANDIN_DRIVER := $(patsubst %,spec/standin/%.c,calls context device fibre grid launch memory \
                    module stream tensor)
STANDIN_NVRTC := spec/standin/build.c spec/standin/nvrtc.c
STANDIN_STAMP = $(firstword $(shell cat $(STANDIN_DEVICE) $(STANDIN_NVRTC) | cksum))
STANDIN_CFLAGS = -std=c11 -D_GNU_SOURCE -Wall -Wextra -Werror -isystem $(CUDA_HOME)/include \
                 -DSTANDIN_LUA='"$(LUA)"' -DSTANDIN_STAMP=$(STANDIN_STAMP)
STANDIN_CC = $(CC) $(STANDIN_CFLAGS) -O2 -g -fPIC -fcf-protection=none -pthread -o $@ \
             -Wl,-rpath,'$$ORIGIN'
STANDIN_LIBRARY = $(STANDIN_CC) -shared -Wl,-soname,$(@F),-z,nodelete

.PHONY: standin
standin: $(addprefix $(STANDIN)/,libcuda.so.1 libnvrtc.so.13 control.so selftest)

$(STANDIN)/libcuda.so.1: $(STANDIN_DRIVER) $(STANDIN_HEADERS)
	@mkdir -p $(@D)
	$(call announce,CC,$@)
	$(STANDIN_LIBRARY) $(STANDIN_DRIVER) -lm -ldl

$(STANDIN)/libnvrtc.so.13: $(STANDIN_NVRTC) $(STANDIN_DEVICE) $(STANDIN)/libcuda.so.1
	cp -R spec/standin/device $(@D)
	$(call announce,CC,$@)
	$(STANDIN_LIBRARY) $(STANDIN_NVRTC) $(STANDIN)/libcuda.so.1 -ldl

$(STANDIN)/control.so: spec/standin/control.c $(STANDIN)/libcuda.so.1
	$(call announce,CC,$@)
	$(STANDIN_LIBRARY) $(LUA_CFLAGS) $^

$(STANDIN)/selftest: spec/standin/selftest.c $(STANDIN)/libnvrtc.so.13 $(STANDIN)/libcuda.so.1
	$(call announce_result,CC,$@)
	$(STANDIN_CC) $^
