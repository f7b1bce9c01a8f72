import sys


def chase(n: int, krug: int, doran: int) -> int:
    return doran if krug < doran else n - doran if krug > doran else 0


for _ in range(int(input())):
    n, rk, ck, rd, cd = map(int, sys.stdin.readline().split())
    print(max(chase(n, rk, rd), chase(n, ck, cd)))
