// data/samples/krug.py, as a good contestant would write it in C++.
#include <algorithm>
#include <iostream>

static long long chase(long long n, long long krug, long long doran) {
    return krug < doran ? doran : krug > doran ? n - doran : 0;
}

int main() {
    std::ios::sync_with_stdio(false);
    std::cin.tie(nullptr);
    long long cases, n, rk, ck, rd, cd;
    for (std::cin >> cases; cases > 0; cases--) {
        std::cin >> n >> rk >> ck >> rd >> cd;
        std::cout << std::max(chase(n, rk, rd), chase(n, ck, cd)) << '\n';
    }
}
