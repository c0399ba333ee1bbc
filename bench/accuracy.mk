# make accuracy [PHOTOS=folder] [ONLY="blur median"]: the largest differences from other libraries.
PHOTOS ?= $(or $(LUCIDA_CORPUS),../shared/corpus)/photo

.PHONY: accuracy
accuracy: $(MODULE)
	@$(WITH_LUCIDA) $(PYTHON) -B bench/accuracy.py "$(PHOTOS)" $(ONLY)
