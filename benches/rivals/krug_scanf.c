/* Krug as most contestants would write it in C. */
#include <stdio.h>

static long long chase(long long n, long long krug, long long doran) {
    return krug < doran ? doran : krug > doran ? n - doran : 0;
}

int main(void) {
    long long cases, n, krug_row, krug_column, doran_row, doran_column;
    if (scanf("%lld", &cases) != 1) return 1;
    while (cases--) {
        if (scanf("%lld %lld %lld %lld %lld", &n, &krug_row, &krug_column, &doran_row, &doran_column) != 5) return 1;
        long long rows = chase(n, krug_row, doran_row), columns = chase(n, krug_column, doran_column);
        printf("%lld\n", rows > columns ? rows : columns);
    }
}
