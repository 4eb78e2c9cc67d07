#pragma once

// Include this before any header of isl's. It renames isl's functions as cmake/PrivateIsl.cmake
// does in the library, and the namespace of its C++ wrappers too.
#include "isl_names.h"
#define isl tilewright_isl  // NOLINT(*-macro-usage)

#include <isl/aff.h>
#include <isl/ast.h>
#include <isl/ast_build.h>
#include <isl/constraint.h>
#include <isl/cpp.h>
#include <isl/map.h>
#include <isl/options.h>
#include <isl/point.h>
#include <isl/schedule.h>
#include <isl/set.h>
