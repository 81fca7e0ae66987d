#include "mark.h"
#include <algorithm>
#include <vector>

namespace geo {
struct Shape {
    long side;
    __attribute__((always_inline)) long area(int scale) const {
        MARK(area);
        return side * side * scale;
    }
    CALLED long area(double scale) const {
        MARK(overload);
        return side * static_cast<long>(scale);
    }
};

template <typename T> CALLED T twice(T value) {
    MARK(twice);
    return value + value;
}
} // namespace geo

namespace {
INLINED long both_ways(const geo::Shape &shape, unsigned long n) {
    MARK(both_ways);
    return shape.side + static_cast<long>(n);
}
} // namespace

INLINED long only_inlined(const std::vector<long> &values, const char *text) {
    MARK(only_inlined);
    return values[0] + text[0];
}

long (*volatile pointer)(const geo::Shape &, unsigned long) = both_ways;

int main(int count, char **words) {
    std::vector<long> values(100, count);
    std::sort(values.begin(), values.end(), [](long a, long b) {
        MARK(lambda);
        return a > b;
    });
    geo::Shape shape{count};
    values.push_back(shape.area(count) + shape.area(2.0) + geo::twice(count));
    return static_cast<int>(both_ways(shape, 2) + only_inlined(values, words[0]));
}
