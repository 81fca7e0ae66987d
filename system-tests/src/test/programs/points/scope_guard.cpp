// Leaves a scope by an exception.
#include <rocprofiler-systems/causal_scope.hpp>

int main() {
    try {
        const rocprofsys::causal_scope request{"thrown"};
        throw 1;
    } catch (int) {
        return 0;
    }
}
