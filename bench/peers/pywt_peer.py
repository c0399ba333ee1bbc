"""One level of each wavelet in PyWavelets, which uses one thread, on f32."""
from functools import partial

import numpy
import pywt

import peer
from peer import SIDE


def noise():
    return numpy.random.default_rng(0).random((SIDE, SIDE), numpy.float32)


def forward(wavelet, image):
    return pywt.dwt2(image, wavelet, "reflect")


def inverse(wavelet, bands):
    return pywt.idwt2(bands, wavelet, "reflect")


jobs = {}
for name, wavelet in (("53", "bior2.2"), ("97", "bior4.4")):
    jobs[f"dwt_{name}_1"] = (noise, partial(forward, wavelet))
    jobs[f"idwt_{name}_1"] = (lambda w=wavelet: forward(w, noise()), partial(inverse, wavelet))
peer.main(jobs)
