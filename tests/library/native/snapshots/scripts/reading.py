n = int(input())
items = list(map(int, input().strip().split()))
print(items[n])
