# make accuracy [PHOTOS=folder]: the largest differences from SciPy, Pillow and PyWavelets.
PHOTOS ?= $(or $(LUCIDA_CORPUS),../shared/corpus)/photo

.PHONY: accuracy
accuracy: $(MODULE)
	@$(WITH_LUCIDA) $(PYTHON) bench/accuracy.py "$(PHOTOS)"
