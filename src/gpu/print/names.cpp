#include "gpu/print/names.hpp"

namespace hopsize::gpu::printing {
namespace {

/// Each has a space on both sides.
constexpr std::string_view kReservedWords =
    // C and C++.
    " alignas alignof and and_eq asm assert auto bitand bitor bool break case catch char class "
    "co_await co_return co_yield compl concept const const_cast consteval constexpr constinit "
    "continue decltype default delete do double dynamic_cast else enum explicit export extern "
    "false float for friend goto if inline int linux long mutable namespace new noexcept not "
    "not_eq nullptr operator or or_eq private protected public register reinterpret_cast requires "
    "restrict return short signed sizeof static static_assert static_cast struct switch template "
    "this thread_local throw true try typedef typeid typename typeof union unix unsigned using "
    "virtual void volatile while xor xor_eq "
    // OpenCL C.
    "complex constant generic global half imaginary kernel local pipe quad read_only read_write "
    "uchar uint ulong ushort vec_step write_only "
    // GLSL.
    "active atomic_uint attribute buffer bvec cast centroid coherent common devicecoherent discard "
    "dmat dvec external filter fixed flat fvec highp hvec in inout input interface invariant ivec "
    "layout lowp main mat mediump noinline nonprivate noperspective out output partition patch "
    "precise precision readonly resource sample sampler shared smooth subroutine superp uniform "
    "uvec varying vec workgroupcoherent writeonly "
    // WGSL.
    "abstract alias array as asm_fragment async atomic await become binding_array column_major "
    "compile compile_fragment const_assert continuing crate debugger demote demote_to_helper "
    "diagnostic enable extends f16 f32 f64 fallthrough final finally fn from fxgroup get "
    "groupshared i16 i32 i64 impl implements import instanceof let loop macro macro_rules match "
    "meta mod module move mut nil nointerpolation non_coherent noncoherent null of override "
    "package packoffset pass pixelfragment premerge priv ptr pub ref regardless require self set "
    "snorm static_assert std super target trait type u16 u32 u64 unless unorm unsafe unsized use "
    "var wgsl where with yield "
    // What the dialects call or declare.
    "abs abs_int as_float as_int as_uint atomic_max barrier bitcast convert_float convert_int "
    "convert_uint exp2 fabs fabsf fast_exp2 fast_log2 fast_sqrt float_to_half floor floorf fma "
    "fmaf fmax fmaxf fmin fminf get_group_id get_local_id group_id half_to_float log2 make_float "
    "make_int make_uint max min modulo native_exp2 native_log2 native_sqrt parameters quotient "
    "round select shared_memory sqrt thread_id fast_rsqrt inversesqrt native_rsqrt rsqrt "
    "negative ";

bool is_reserved(const std::string& name) {
  const auto is_listed = [](const std::string& word) {
    return kReservedWords.find(' ' + word + ' ') != std::string_view::npos;
  };
  // A reserved stem and a size may be a type: float4, vec2f, mat3x3.
  const std::size_t digit = name.find_first_of("0123456789");
  return is_listed(name) || is_listed(name.substr(0, digit)) || name.ends_with("_t");
}

}  // namespace

std::string identifier(std::string_view wish) {
  std::string name;
  for (const char c : wish) {
    if (c >= 'A' && c <= 'Z') {
      name += static_cast<char>(c - 'A' + 'a');
    } else if ((c >= 'a' && c <= 'z') || (c >= '0' && c <= '9' && !name.empty())) {
      name += c;
    } else if (!name.empty() && name.back() != '_') {
      name += '_';
    }
  }
  if (name.ends_with('_')) {
    name.pop_back();
  }
  return name;
}

std::string Names::claim(std::string_view wish) {
  std::string stem = identifier(wish);
  if (stem.empty()) {
    return std::string("v").append(std::to_string(++last_suffix_[stem]));
  }
  const bool like_unnamed = stem[0] == 'v' && stem.size() > 1 && stem[1] >= '0' && stem[1] <= '9';
  const bool like_built_in = (stem + "_").starts_with("gl_") || stem.starts_with("cl_");
  if (like_unnamed || like_built_in || stem.starts_with("hopsize")) {
    stem = "the_" + stem;
  }
  std::string name = is_reserved(stem) ? stem + "_" : stem;
  while (!taken_.insert(name).second) {
    name = stem + "_" + std::to_string(++last_suffix_[stem] + 1);
  }
  return name;
}

}  // namespace hopsize::gpu::printing
