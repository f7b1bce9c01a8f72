"""Krug as most contestants would write it in Python."""

import sys


def chase(n: int, krug: int, doran: int) -> int:
    return doran if krug < doran else n - doran if krug > doran else 0


def main() -> None:
    read, write = sys.stdin.readline, sys.stdout.write
    for _ in range(int(read())):
        n, krug_row, krug_column, doran_row, doran_column = map(int, read().split())
        write(f"{max(chase(n, krug_row, doran_row), chase(n, krug_column, doran_column))}\n")


if __name__ == "__main__":
    main()
