/* Stands in for the product's ptx.cuh: a host version of each function that is inline PTX there. */
#pragma once
