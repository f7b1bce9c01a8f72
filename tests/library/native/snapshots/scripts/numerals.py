import sys

words = sys.stdin.buffer.read().split()
print(int(words[0]) + int(words[-1]))
