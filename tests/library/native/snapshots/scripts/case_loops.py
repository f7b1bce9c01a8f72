t = int(input())
while t:
    t -= 1
    print(int(input()) + 1)
