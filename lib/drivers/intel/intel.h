/* Intel's GPUs. */
#pragma once

#include "device/sampler.h"

void intel_sample(struct sampler *sampler);
