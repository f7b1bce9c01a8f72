parts = []
for n in range(len(input())):
    parts.append(f"<{n}>")
print(len("".join(parts)))
