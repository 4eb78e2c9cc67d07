#pragma once

#include "plan/draft.h"

namespace tilewright::plan {

/// Inlines or expands the temporaries that tie a region's iterations together for no reason.
void free_temporaries(Draft& draft);

}  // namespace tilewright::plan
