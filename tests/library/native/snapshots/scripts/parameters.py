print(sum(x * y for x, y in zip(range(9), range(len(input())))))
