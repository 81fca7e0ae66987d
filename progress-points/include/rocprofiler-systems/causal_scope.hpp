#ifndef ROCPROFSYS_CAUSAL_SCOPE_HPP
#define ROCPROFSYS_CAUSAL_SCOPE_HPP

#include "causal.h"

namespace rocprofsys {

// One request at a latency point, which ends with the enclosing block, also by an exception:
//     const rocprofsys::causal_scope request{"request"};
class causal_scope {
  public:
    // The label is not copied, so it must outlive the scope.
    explicit causal_scope(const char *label) noexcept : label_(label) { ROCPROFSYS_CAUSAL_BEGIN(label_) }

    ~causal_scope() {
        static_cast<void>(label_); // unused where the points are compiled out
        ROCPROFSYS_CAUSAL_END(label_)
    }

    causal_scope(const causal_scope &) = delete;
    causal_scope &operator=(const causal_scope &) = delete;

  private:
    const char *label_;
};

} // namespace rocprofsys

#endif
