n = len(input())
print(f"Case #{n}: " + str(n * n), n > 3)
print(" ".join(map(str, [n, n])))
