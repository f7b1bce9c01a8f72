out = []
for n in range(len(input())):
    out.append(n)
print(*out, sep=", ")
