"""The largest sum of a stretch of a list, by trying them all."""

for _ in range(int(input())):
    n, a = int(input()), list(map(int, input().split()))
    print(max(sum(a[i:j]) for i in range(n) for j in range(i + 1, n + 1)))
