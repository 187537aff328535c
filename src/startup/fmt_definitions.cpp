// Compiles, once, the parts of {fmt} 9 or 12 that its headers only declare.
#include <fmt/format-inl.h>

#include <locale>

namespace fmt::detail {

template dragonbox::decimal_fp<float> dragonbox::to_decimal(float) noexcept;
template dragonbox::decimal_fp<double> dragonbox::to_decimal(double) noexcept;
template thousands_sep_result<char> thousands_sep_impl<char>(locale_ref);
template char decimal_point_impl<char>(locale_ref);

}  // namespace fmt::detail

#if FMT_VERSION < 120000
template std::locale fmt::detail::locale_ref::get<std::locale>() const;
#else
template std::locale fmt::locale_ref::get<std::locale>() const;
#endif
