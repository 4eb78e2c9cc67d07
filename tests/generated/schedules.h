#pragma once

#include "generated/dice.h"
#include "generated/program.h"
#include "ir/core/schedule.h"
#include "ir/kernel/kernel.h"

namespace tilewright::generated {

/// Tries random steps, legal or not, and gives those that the kernel accepts.
Schedule random_schedule(const Kernel& kernel, int vector_bytes, Dice& dice, Tally& tally);

}  // namespace tilewright::generated
