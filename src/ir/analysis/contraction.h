#pragma once

#include "ir/kernel/kernel.h"

// Which multiplications fuse with an addition. A statement is compiled in several copies, and the
// number of threads decides which copy computes an element. The C compiler would fuse each copy in
// its own way, so the choice is made here, once.
namespace tilewright {

/// True for a floating-point node that a C compiler may compute with a multiplication.
bool acts_as_product(const Expr& node);
bool has_products(const Kernel& kernel);

/// The operand of a sum or difference that fuses with it.
std::optional<size_t> fused_operand(const Expr& node);

/// Picks at most one product for each sum. Call it before any transform.
void choose_fused_products(Kernel& kernel);

/// True where all nests are plain loops, and the choice of products can be left to the C compiler.
bool is_all_plain_loops(const Kernel& kernel);

/// Call this after all transforms. A compiler that shares a product between iterations or
/// statements no longer fuses it, so those that it could share get a shield.
///
/// Shields and roundings keep the C compiler from vectorizing. So a kernel that is all plain loops
/// gets none, and `compiler_fuses` is set. It then has one copy of each loop, and the same tiles on
/// any number of threads.
void settle_contraction(Kernel& kernel);

/// Such a kernel cuts a loop on threads into as many tiles as hold a part of a grain each, up to a
/// number that most numbers of threads divide.
inline constexpr int64_t kFixedShares = 192;
inline constexpr int64_t kSharesInGrain = 4;

/// False where the shields of a statement serve only its scalar copies. In a vector loop of its
/// own, no two steps or terms then have the same product.
bool repeats_in_vectors(const Statement& statement, const std::string& loop, int lanes);

}  // namespace tilewright
